"""The phases of a run, as an operator would name them."""

from __future__ import annotations

CHECKS, OUR_CHECKS = "checks", "our checks"
# By the start of a role's name. Any other role stays in the phase that is under way.
KUBESPRAY = {
    "bootstrap_os": "hosts",
    "kubernetes/preinstall": "hosts",
    "download": "downloads",
    "etcd": "etcd",
    "kubernetes/node": "kubelets",
    "kubernetes/control-plane": "control planes",
    "kubernetes/kubeadm": "workers",
    "network_plugin": "network",
    "kubernetes-apps/ansible": "add-ons",
    "upgrade/pre-upgrade": "drain",
    "remove_node/pre_remove": "drain",
    "reset": "reset",
}
OURS = {
    **dict.fromkeys(("scrub", "tmp_audit", "verify"), OUR_CHECKS),
    **dict.fromkeys(("hardening_nodes", "kubelet_certificates"), "hardening"),
    "hardening_os": "operating system",
    "backup": "backup",
}
_THEIRS = "kubernetes_sigs.kubespray."


def of_task(role: str, task: str, is_step: bool) -> str:
    """Or "", if the task begins no phase. A step of a job's plan is a phase of its own."""
    if role.startswith(_THEIRS):
        return KUBESPRAY.get(role.removeprefix(_THEIRS), "")
    return task if is_step else OURS.get(role.removeprefix("sprayguard.core."), "")


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
