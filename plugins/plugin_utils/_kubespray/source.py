"""Kubespray's own templates and defaults, for jobs that must come to the same result without running its roles."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import supported

# The roles whose defaults a role's templates see besides kubespray_defaults, weakest first.
DEPENDENCIES = {
    "kubernetes/control-plane": ("kubernetes/kubeadm_common", "network_plugin/calico_defaults", "etcd_defaults"),
    "kubernetes/node": (),
    "etcd": ("etcd_defaults",),
    "container-engine/containerd": ("container-engine/containerd-common",),
}


def roles_folder() -> Path:
    folder = supported.kubespray_folder()
    if not folder:
        raise AnsibleError(supported.kubespray_fault(folder))
    return folder / "roles"


def role_variables(loader: Any, role: str) -> dict[str, Any]:
    roles = roles_folder()
    files = [file for name in (*DEPENDENCIES[role], role) for file in sorted((roles / name).glob("defaults/**/*.yml"))]
    variables: dict[str, Any] = {}
    for file in (*files, *(roles / role).glob("vars/main.y*ml")):
        variables.update(loader.load_from_file(str(file)))
    return variables


def system_variables(loader: Any, names: Sequence[str]) -> dict[str, Any]:
    """What the bootstrap sets for the first of these systems that it knows."""
    files = {file.stem: file for file in (roles_folder() / "bootstrap_os" / "vars").glob("*.yml")}
    return next((dict(loader.load_from_file(str(files[name]))) for name in names if name in files), {})


def template_text(role: str, name: str) -> str:
    return (roles_folder() / role / "templates" / name).read_text(encoding="utf-8")
