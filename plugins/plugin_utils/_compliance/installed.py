"""Tells the pods that Kubespray installs from others: by the images that this inventory makes it run, and where."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean

Pod = Mapping[str, Any]  # see module_utils/_bench/objects.py

# The names are the keys of Kubespray's `downloads`, and those of kubeadm's images.
KUBEADM = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy")
STATIC = {*KUBEADM[:3], "etcd", "kube-vip", "nginx", "haproxy"}
NEVER_A_POD = {"pod_infra"}
# These need none of the permissions that section 5.1 asks about.
MODEST = {"kube-proxy", "coredns", "nodelocaldns", "dnsautoscaler", "metrics_server", "registry"}
MODEST |= {"flannel", "flannel_init", "kube_router"}
_WORKLOADS = ("DaemonSet", "Deployment", "StatefulSet", "Job")


def images(downloads: Mapping[str, Any], kubeadm_repository: str, render: Callable[[Any], Any]) -> dict[str, str]:
    """`downloads` is Kubespray's variable. As a whole it cannot be rendered without the hosts' facts."""
    found = {f"{kubeadm_repository}/{name}": name for name in KUBEADM}
    for name, entry in downloads.items():
        if "repo" in entry and all(boolean(render(entry.get(key)), strict=False) for key in ("container", "enabled")):
            found[render(entry["repo"])] = name
    return found


@dataclass(frozen=True)
class Installed:
    images: Mapping[str, str]  # by repository, its component
    namespaces: Collection[str]

    def components(self, pod: Pod) -> set[str]:
        """Empty unless the pod is Kubespray's. No kubelet runs a pod from the API that is marked as static."""
        found = {self.images.get(re.sub(r"(:[^/@]*)?(@.*)?$", "", image), "") for image in pod["images"]}
        if "" in found or found & NEVER_A_POD or pod["namespace"] not in self.namespaces:
            return set()
        fits = found <= STATIC if pod["is_static"] else pod["kind"] in _WORKLOADS and not found & STATIC
        return found if fits else set()

    def privileged_accounts(self, pods: Iterable[Pod]) -> set[str]:
        """Those under which only add-ons run that need wide permissions, as NAMESPACE/NAME."""
        users: dict[str, list[bool]] = {}
        for pod in (pod for pod in pods if not pod["is_static"] and pod["account"] != "default"):
            users.setdefault(f"{pod['namespace']}/{pod['account']}", []).append(bool(self.components(pod) - MODEST))
        return {account for account, are_own in users.items() if all(are_own)}
