"""Translates between Ansible's variables and the audit: each host's options, and the scans that the role registered."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ansible.errors import AnsibleUndefinedVariable
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster

CONTROLLER = "localhost"
Groups = Mapping[str, Sequence[str]]


def folder(variables: Mapping[str, Any]) -> str:
    """Return `inventory_dir`, which the implicit localhost lacks."""
    hosts = variables["groups"]["all"]
    found = variables.get("inventory_dir") or (hosts and variables["hostvars"][hosts[0]].get("inventory_dir"))
    return str(found or os.getcwd())


def cluster_settings(variables: Mapping[str, Any]) -> dict[str, str]:
    """Kubespray's `artifacts_dir` as the first control plane has it, if the role `discover` has run."""
    settings = variables.get("_discover_cluster", {}).get("settings", {})
    return {name: settings[name] for name in ("artifacts_dir",) if name in settings}


def scan_options(host: str, setting: Callable[[str], Any], groups: Groups, controller: bool) -> dict[str, Any]:
    """Return the options of the module tmp_audit_scan. `setting` gives a variable of that host, or None."""

    def existing(*names: str) -> list[str]:
        """Other roles' paths, which need not make sense on every host."""
        values = []
        for name in names:
            with contextlib.suppress(AnsibleUndefinedVariable):
                values.append(setting(name))
        return [value for value in values if value and isinstance(value, str)]

    paths = setting("tmp_audit_controller_paths") if controller else None
    originals = setting("tmp_audit_originals")
    originals = [originals] if isinstance(originals, str) else list(originals or ())
    originals += existing("kube_client_kubeconfig")
    options = {
        "host": host,
        "paths": setting("tmp_audit_paths") if paths is None else paths,
        "allow": setting("tmp_audit_allow") or [],
        "max_size": setting("tmp_audit_max_size"),
        "max_depth": setting("tmp_audit_max_depth"),
        "originals": [*originals, "~/.kube", "~$SUDO_USER/.kube", "$KUBECONFIG", "$K8S_AUTH_KUBECONFIG"],
        "download_dirs": [path for path in existing("local_release_dir", "download_cache_dir") if os.path.isabs(path)],
    }
    if controller:
        options["originals"] += existing("artifacts_dir") or [f"{setting('inventory_dir')}/artifacts"]
    elif host in Cluster(groups).hosts:
        options.update(
            config_dir=setting("kube_config_dir"),
            cert_dir=setting("kube_cert_dir"),
            key_dirs=existing("etcd_cert_dir", "_tmp_audit_kubelet_pki"),
            bin_dir=setting("bin_dir"),
            ask_api=host in groups.get("kube_control_plane", ()),
        )
    return options


def lasting_copies(variables: Mapping[str, Any]) -> list[str]:
    """Fingerprints of what the control planes keep, as far as they have been scanned."""
    planes = set(variables["groups"].get("kube_control_plane", ()))
    results = [*_delegated(variables)]
    results += [variables["hostvars"][host].get("_tmp_audit_first") or {} for host in planes]
    clusters = [result.get("scan", {}).get("cluster") for result in results if result.get("host") in planes]
    return sorted({str(item) for cluster in clusters if cluster for item in cluster["lasting"]})


def registered_scans(variables: Mapping[str, Any]) -> list[tuple[str, Mapping[str, Any]]]:
    """Return each host's scan, with the controller's last. A host whose task died gets a failure."""
    results = []
    for host in variables["ansible_play_hosts_all"]:
        own = variables["hostvars"][host]
        results += [own.get(name) or {} for name in ("_tmp_audit_first", "_tmp_audit_second")]
    results += _delegated(variables)
    scans = {str(result["host"]): result["scan"] for result in results if "scan" in result}
    expected = [*variables["ansible_play_hosts_all"], *(result["item"] for result in _delegated(variables))]
    lost = {"failure": "Its scan gave no result; see the task's error above."}
    for host in expected:
        if host != CONTROLLER and host not in variables["groups"].get("bastion", ()):
            scans.setdefault(str(host), lost)
    return [*scans.items(), (CONTROLLER, variables.get("_tmp_audit_controller", {}).get("scan", lost))]


def _delegated(variables: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield from variables.get("_tmp_audit_delegated", {}).get("results", ())
