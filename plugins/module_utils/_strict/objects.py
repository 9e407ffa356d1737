"""Network policies, default service accounts and kube-proxy's files: what to change, and what that may break."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._kube import pod_security
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._kube.pod_security import Object, dig

SYSTEM, POLICY, PRIVATE = "kube-system", "sprayguard-default-deny", 0o600
VERIFY_LABEL = "sprayguard-verify"  # such a namespace tests the network, and goes by itself
_DNS = [{"port": 53, "protocol": protocol} for protocol in ("UDP", "TCP")]
# To any address, as no network plugin's policies can name both CoreDNS and nodelocaldns.
_DENY = {"podSelector": {}, "policyTypes": ["Ingress", "Egress"], "egress": [{"ports": _DNS}]}
_COREDNS = {"matchExpressions": [{"key": "k8s-app", "operator": "In", "values": ["kube-dns", "kube-dns-secondary"]}]}
_ONLY_DNS = {"podSelector": _COREDNS, "policyTypes": ["Ingress"], "ingress": [{"ports": [*_DNS, {"port": 9153}]}]}


@dataclass(frozen=True)
class Wanted:
    deny_traffic: bool
    unmount_tokens: bool
    private_proxy_files: bool
    skip_namespaces: Sequence[str]
    exempt_namespaces: Sequence[str]  # from Pod Security: Kubespray's add-ons are among them
    may_break: bool


@dataclass
class Change:
    title: str
    command: Sequence[str]
    body: Object = field(repr=False)
    breaks: Sequence[str] = ()
    is_due: bool = True  # or else it waits for a run that may break something


def _policy(namespace: str, name: str, spec: Object) -> tuple[Sequence[str], Object]:
    body = {"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "spec": spec}
    return ("apply", "--server-side", "--filename=-"), {**body, "metadata": {"name": name, "namespace": namespace}}


def _patch(kind: str, namespace: str, name: str) -> Sequence[str]:
    return "patch", kind, name, f"--namespace={namespace}", "--patch-file=/dev/stdin"


def _leans_on_default(spec: Object) -> bool:
    """A pod's own word on the token outranks its account's."""
    return spec.get("serviceAccountName") in (None, "", "default") and "automountServiceAccountToken" not in spec


def _names(items: Sequence[Object], key: str) -> set[str]:
    return {item["metadata"][key] for item in items}


def changes(kubectl: Kubectl, wanted: Wanted) -> Iterator[Change]:
    specs: dict[str, list[tuple[str, Object]]] = {}
    for name, template in pod_security.live_templates(pod_security.list_workloads(kubectl)):
        if not pod_security.is_static(template):
            specs.setdefault(name.partition("/")[0], []).append((name, template["spec"]))
    guarded = _names(kubectl.items("/apis/networking.k8s.io/v1/networkpolicies"), "namespace")
    accounts = kubectl.items("/api/v1/serviceaccounts", fieldSelector="metadata.name=default")
    mounting = _names([item for item in accounts if item.get("automountServiceAccountToken") is not False], "namespace")
    for metadata in (item["metadata"] for item in kubectl.items("/api/v1/namespaces")):
        name, labels, own = metadata["name"], metadata.get("labels") or {}, specs.get(metadata["name"], [])
        is_passing = "deletionTimestamp" in metadata or VERIFY_LABEL in labels
        if is_passing or any(fnmatchcase(name, pattern) for pattern in wanted.skip_namespaces):
            continue
        is_platform = (
            name in (SYSTEM, *wanted.exempt_namespaces) or labels.get(pod_security.ENFORCE_LABEL) == "privileged"
        )
        if wanted.deny_traffic and name not in guarded and name == SYSTEM:
            yield Change(f"{name}: let only DNS and metrics reach CoreDNS", *_policy(name, "sprayguard-dns", _ONLY_DNS))
        elif wanted.deny_traffic and name not in guarded and not is_platform:
            cut_off = sorted({workload for workload, spec in own if not spec.get("hostNetwork")})
            is_due = wanted.may_break or not cut_off
            yield Change(f"{name}: deny all traffic but DNS", *_policy(name, POLICY, _DENY), cut_off, is_due)
        losing = sorted({workload for workload, spec in own if _leans_on_default(spec)})
        if wanted.unmount_tokens and name in mounting and not (is_platform and losing):
            command, body = _patch("serviceaccount", name, "default"), {"automountServiceAccountToken": False}
            title = f"{name}: mount no token for the default service account"
            yield Change(title, command, body, losing, wanted.may_break or not losing)
    if wanted.private_proxy_files:
        yield from _proxy_files(kubectl)


def _proxy_files(kubectl: Kubectl) -> Iterator[Change]:
    path = f"/apis/apps/v1/namespaces/{SYSTEM}/daemonsets"
    for item in kubectl.items(path, fieldSelector="metadata.name=kube-proxy"):
        for volume in dig(item, "spec", "template", "spec", "volumes") or []:
            if volume["name"] == "kube-proxy" and (dig(volume, "configMap", "defaultMode") or 0) & ~PRIVATE:
                volumes = [{"name": volume["name"], "configMap": {"defaultMode": PRIVATE}}]
                title = f"{SYSTEM}: restart kube-proxy with its files for root alone"
                yield Change(
                    title,
                    _patch("daemonset", SYSTEM, "kube-proxy"),
                    {"spec": {"template": {"spec": {"volumes": volumes}}}},
                )


def make(kubectl: Kubectl, change: Change) -> None:
    kubectl.afresh().run(*change.command, stdin=json.dumps(change.body))
