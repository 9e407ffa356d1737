"""The check of the pod network: whether and where to try it, and what the outcome means."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._verify.ask_api import spread
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify import etcd, kubernetes
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import (
    CLUSTER,
    Observed,
    ObservedHost,
    Row,
    Status,
)

MOST_NODES = 50
ENFORCING = ("calico", "cilium", "kube-ovn", "kube-router")
WITHOUT_POLICIES = ("flannel", "macvlan")
_NEEDED = {
    "host": kubernetes.hosts,
    "readyz": kubernetes.readyz,
    "nodes": kubernetes.nodes,
    "pods": kubernetes.pods,
    "etcd": etcd.etcd,
}
_FAULTS = {
    "started": "a pod does not start",
    "probed": "the kubelet's probe does not reach a pod",
    "reached": "a pod here gives no answer to one on {source}",
    "reopened": "a pod stays closed after its policy is opened",
}


def must_enforce(wanted: Mapping[str, Any]) -> bool:
    return wanted["network_plugin"] in ENFORCING and not wanted["policies_off"]


def policy_seconds(wanted: Mapping[str, Any], timeout: int) -> int:
    """Every run would wait this long for a plugin that never blocks."""
    if must_enforce(wanted):
        return timeout
    return min(timeout, 2 if wanted["network_plugin"] in WITHOUT_POLICIES or wanted["policies_off"] else 10)


def _ready(cluster: Observed) -> list[ObservedHost]:
    nodes = cluster.nodes or {}
    return [host for host in cluster.hosts if host.is_node and nodes.get(host.node_name, {}).get("ready") == "True"]


def obstacle(cluster: Observed) -> str:
    """Why the network is not tried."""
    if cluster.unborn:
        return "there is no cluster yet"
    if cluster.is_check_mode:
        return "--check starts no pods"
    if any(row.bad for name, check in _NEEDED.items() if name not in cluster.skip for row in check(cluster)):
        return "no pods are started while a check of the hosts, the API, the nodes or etcd fails"
    if not any(host.is_control_plane and host.seen for host in _ready(cluster)):
        return "no pod can start until a CNI is installed"
    if cluster.wanted["dns_mode"] not in ("coredns", "coredns_dual"):
        return f"it needs CoreDNS's image, which Kubespray does not bring with dns_mode {cluster.wanted['dns_mode']}"
    return ""


def hosts(cluster: Observed) -> tuple[ObservedHost, list[ObservedHost]]:
    """The control plane that asks, and the nodes that it asks: itself, and those of the run or else one more."""
    ready = _ready(cluster)
    source = next(host for host in ready if host.is_control_plane and host.seen)
    others = [host for host in ready if host is not source]
    return source, [source, *spread([host for host in others if not host.outside] or others[:1], MOST_NODES - 1)]


def network(cluster: Observed) -> Iterator[Row]:
    seen = cluster.network
    if reason := obstacle(cluster) or ("" if seen else "it was not tried"):
        yield Row(CLUSTER, Status.SKIPPED, reason)
        return
    source, targets = hosts(cluster)
    if "error" in seen:
        yield Row(CLUSTER, Status.UNKNOWN, f"it could not be tried from {source.name}: {seen['error']}", lasting=True)
    for host in targets:
        yield from _node(cluster, host, source)
    if "reopened" in seen:
        yield from _shared(cluster, source, len(targets))
    if "left" in seen:
        yield Row(CLUSTER, Status.WARNING, f"the namespace {seen['left']}")


def _node(cluster: Observed, host: ObservedHost, source: ObservedHost) -> Iterator[Row]:
    seen, name = cluster.network, host.node_name
    faults = [
        f"{text.format(source=source.name)}: {seen[step][name]}"
        for step, text in _FAULTS.items()
        if name in seen.get(step, {})
    ]
    if name in seen.get("blocked", {}) and must_enforce(cluster.wanted):
        faults.append(f"a policy that denies all does not block; see the pods of {cluster.wanted['network_plugin']}")
    if faults:
        yield from (Row(host.name, Status.FAILED, fault, lasting=True) for fault in faults)
    elif "reopened" in seen:
        closed = "" if name in seen["blocked"] else ", and closed by a policy"
        yield Row(host.name, Status.OK, f"a pod is probed by the kubelet, reached from one on {source.name}{closed}")


def _shared(cluster: Observed, source: ObservedHost, tried: int) -> Iterator[Row]:
    seen, plugin = cluster.network, cluster.wanted["network_plugin"]
    steps = {"service": "reach a Service", **({"dns": "resolve a Service's name"} if source.wanted["dns"] else {})}
    for step, text in steps.items():
        if seen[step]:
            yield Row(CLUSTER, Status.FAILED, f"a pod on {source.name} cannot {text}: {seen[step]}", lasting=True)
        else:
            yield Row(CLUSTER, Status.OK, f"a pod on {source.name} can {text}")
    if seen["blocked"] and not must_enforce(cluster.wanted):
        cause = "is set not to enforce" if cluster.wanted["policies_off"] else "does not enforce"
        yield Row(CLUSTER, Status.WARNING, f"the network plugin ({plugin}) {cause} NetworkPolicy")
    if tried == MOST_NODES and len(_ready(cluster)) > tried:
        yield Row(CLUSTER, Status.OK, f"{tried} of {len(_ready(cluster))} nodes were tried")
