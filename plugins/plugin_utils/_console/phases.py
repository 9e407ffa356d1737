"""The phases of a run, as an operator would name them."""

from __future__ import annotations

CHECKS, OUR_CHECKS, BACKUP = "checks", "our checks", "backup"
# By a role's name, or its first part. Any other role stays in the phase that is under way.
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
    "upgrade_guard": "upgrade's checks",
    "backup": BACKUP,
}
# Roles that come back: the workers' for a handler, the hosts' to give them the cluster's DNS, and downloads for age.
_LATE = {
    (BACKUP, "downloads"): BACKUP,
    ("network", "workers"): "network",
    **{(phase, "hosts"): "hosts' DNS" for phase in ("network", "add-ons", "hosts' DNS")},
}
# How the tasks end with which those roles only prepare for Kubespray
_PREPARING = ("with the step check", "own join token", "no scrub revokes it", "an earlier scrub deleted")
_THEIRS = "kubernetes_sigs.kubespray."


def after(phase: str, role: str, task: str, step: str) -> str:
    """The phase once this task has run. A step of a job's plan is one of its own."""
    if step:
        return step
    if role.startswith(_THEIRS):
        name = role.removeprefix(_THEIRS)
        theirs = KUBESPRAY.get(name) or KUBESPRAY.get(name.partition("/")[0], phase)
        return _LATE.get((phase, theirs), theirs)
    ours = OURS.get(role.removeprefix("sprayguard.core."), phase)
    is_preparing = task.endswith(_PREPARING) or (phase == CHECKS and ours != BACKUP)
    return phase if is_preparing else ours


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"
