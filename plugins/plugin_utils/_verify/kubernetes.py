"""Checks of hosts, API servers, nodes, control-plane pods and DNS."""

from __future__ import annotations

import ipaddress
from collections.abc import Iterator, Mapping

from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import (
    CLUSTER,
    Observed,
    ObservedHost,
    Row,
    Status,
    lacks_only_cni,
)

COMPONENTS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler")
_DNS_DEPLOYMENTS = {"coredns": ["coredns"], "coredns_dual": ["coredns", "coredns-secondary"]}


def hosts(cluster: Observed) -> Iterator[Row]:
    for host in cluster.hosts:
        if host.error:
            excuse = cluster.excuse(host) if host.is_node else ""
            status = Status.SKIPPED if excuse else Status.UNKNOWN
            yield Row(host.name, status, "; ".join(filter(None, [excuse, host.error])), lasting=True)


def readyz(cluster: Observed) -> Iterator[Row]:
    for host in cluster.control_planes:
        if absence := cluster.absence(host):
            yield absence
            continue
        answer, server = host.seen["api"]["readyz"], host.seen["server"]
        if answer.get("value") == "ok":
            yield Row(host.name, Status.OK, server)
        else:
            yield Row(host.name, Status.FAILED, f"{server}: {answer.get('error') or repr(answer['value'])}")


def nodes(cluster: Observed) -> Iterator[Row]:
    if cluster.nodes is None:
        yield cluster.unanswered("nodes")
        if cluster.unborn and not cluster.partial:
            for host in cluster.hosts:
                if host.is_node and not host.outside:
                    yield Row(host.name, Status.FAILED, "there is no control plane to join", lasting=True)
        return
    expected = [host for host in cluster.hosts if host.is_node]
    for host in expected:
        yield _node(cluster, host, cluster.nodes.get(host.node_name))
    for name in sorted(set(cluster.nodes) - {host.node_name for host in expected}):
        if name in cluster.removed:
            yield Row(name, Status.FAILED, "removed, but still registered; stop its kubelet and delete the node")
        else:
            yield Row(name, Status.WARNING, "registered, but not in the inventory")


def _node(cluster: Observed, host: ObservedHost, node: Mapping[str, str] | None) -> Row:
    if excuse := cluster.excuse(host):
        return Row(host.name, Status.SKIPPED, excuse)
    bad = Status.WARNING if host.outside and not host.is_control_plane else Status.FAILED
    if node is None:
        return Row(host.name, bad, f"no node named {host.node_name} is registered", not host.seen.get("joined"))
    if host.seen:
        kubelet = host.seen["flags"].get("kubelet")
        if kubelet is None:  # the API server takes most of a minute to notice
            return Row(host.name, bad, "the kubelet is not running; see `journalctl -u kubelet`")
        name = kubelet.get("hostname-override", [host.node_name])[-1].lower()
        if name != host.node_name:
            return Row(host.name, bad, f"its kubelet runs as {name}, not as {host.node_name}", lasting=True)
    if node["ready"] == "True":
        return Row(host.name, Status.OK, "Ready" if host.node_name == host.name else f"Ready as {host.node_name}")
    if cluster.awaits_cni and lacks_only_cni(node):
        return Row(host.name, Status.SKIPPED, "registered; cannot be Ready until a CNI is installed")
    return Row(host.name, bad, f"not Ready: {node['message'] or 'the kubelet has not reported'}")


def pods(cluster: Observed) -> Iterator[Row]:
    found = cluster.answer("pods")
    if found is None:
        yield cluster.unanswered("pods")
        return
    for host in cluster.control_planes:
        if absence := cluster.absence(host):  # what the API says of a silent host's pods may be stale
            yield absence
            continue
        components = [*COMPONENTS, *(["etcd"] if host.wanted["etcd_in_pods"] else [])]
        problems = []
        for component in components:
            pod = found.get(f"{component}-{host.node_name}")
            if component in COMPONENTS and component not in host.seen["flags"]:
                problems.append(f"{component} is not running")
            elif pod is None:
                problems.append(f"{component} has no pod")
            elif pod["ready"] != "True":
                problems.append(f"{component} is not ready" + (f" ({pod['message']})" if pod["message"] else ""))
        yield Row(host.name, Status.FAILED if problems else Status.OK, ", ".join(problems or components))


def dns(cluster: Observed) -> Iterator[Row]:
    workloads = cluster.answer("workloads")
    if workloads is None:
        yield cluster.unanswered("workloads")
        return
    mode = cluster.wanted["dns_mode"]
    if mode not in _DNS_DEPLOYMENTS:
        yield Row(CLUSTER, Status.SKIPPED, f"dns_mode is {mode}")
    elif not cluster.wanted["deploy_coredns"]:
        yield Row(CLUSTER, Status.SKIPPED, "deploy_coredns is false")
    elif cluster.awaits_cni:
        yield Row(CLUSTER, Status.SKIPPED, "CoreDNS cannot start until a CNI is installed")
    elif cluster.partial and "coredns" not in workloads:
        yield Row(CLUSTER, Status.SKIPPED, "CoreDNS is not deployed, and this run left steps out")
    else:
        for name in _DNS_DEPLOYMENTS[mode]:
            yield _deployment(name, workloads)
        yield from _lookups(cluster)


def _deployment(name: str, workloads: Mapping[str, list[int]]) -> Row:
    if name not in workloads:
        return Row(CLUSTER, Status.FAILED, f"there is no Deployment {name} in kube-system")
    ready, replicas = workloads[name]
    # Kubespray asks for two replicas on different nodes, which a cluster of one node never has.
    status = Status.FAILED if not ready else Status.WARNING if ready < replicas else Status.OK
    return Row(CLUSTER, status, f"{name}: {ready} of {replicas} replicas ready")


def _lookups(cluster: Observed) -> Iterator[Row]:
    for host in cluster.joined(cluster.hosts):
        if "dns" not in host.seen:
            continue
        asked, answer = host.wanted["dns"], host.seen["dns"]
        question = f"{asked['name']} at {asked['server']}"
        if str(ipaddress.ip_address(asked["expected"])) in answer.get("value", []):
            yield Row(host.name, Status.OK, question)
        else:
            problem = answer.get("error") or f"got {', '.join(answer['value']) or 'nothing'}, not {asked['expected']}"
            yield Row(host.name, Status.FAILED, f"{question}: {problem}")
