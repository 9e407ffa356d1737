"""Which of kube-bench's targets a node gets, and with what."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._bench import config
from ansible_collections.sprayguard.core.plugins.module_utils._bench import settings as own_settings
from ansible_collections.sprayguard.core.plugins.module_utils._bench.runner import Scanner, TooSlow
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import Process, every

TARGETS_OF = {"control_plane": ("master", "controlplane"), "etcd": ("etcd",), "node": ("node",)}
POLICIES_SECONDS = 45


def scan(
    scanner: Scanner, roles: Sequence[str], paths: Mapping[str, str], processes: Mapping[str, Process], timeout: int
) -> dict[str, Any]:
    paths = config.locate(paths, processes)
    settings = config.configuration(paths, paths["proxy_kubeconfig"])
    checks = scanner.run(settings, [target for role in roles for target in TARGETS_OF[role]], timeout)
    if "etcd" in roles and len(members := every(["etcd"])) > 1:
        checks.update(_each_etcd(scanner, settings, [process for __, process in members], timeout))
    if "etcd" in roles and "control_plane" not in roles:
        checks.update(scanner.run(settings, ["master"], timeout, f"--check={','.join(config.ETCD_FILE_CHECKS)}"))
    if "node" in roles:
        # This check looks for a setting of kube-proxy's configuration in the file that it is given as the kubeconfig.
        settings = config.configuration(paths, paths["proxy_config"])
        checks.update(scanner.run(settings, ["node"], timeout, f"--check={config.PROXY_METRICS_CHECK}"))
    return {
        "version": scanner.version(),
        "checks": checks,
        "settings": own_settings.look(roles, paths, processes),
        "running": sorted(processes),
        "missing": sorted(name for name, path in paths.items() if not os.path.exists(path)),
        "pki_is_scanned": os.path.realpath("/etc/kubernetes/pki") == os.path.realpath(paths["cert_dir"]),
    }


def _each_etcd(
    scanner: Scanner, settings: Mapping[str, Any], members: Sequence[Process], timeout: int
) -> dict[str, Any]:
    """With a second etcd for events, a check passes only if it does for both."""
    checks: dict[str, Any] = {}
    for member in members:
        scanner.use_etcd(member.environment_file)
        for number, result in scanner.run(settings, ["etcd"], timeout).items():
            if number not in checks or (checks[number]["state"] == "PASS" and not checks[number]["error"]):
                checks[number] = result
    return checks


def unaided(scanner: Scanner, roles: Sequence[str], timeout: int, *, with_policies: bool) -> dict[str, str]:
    """What an auditor gets who runs kube-bench on this node. It must come before `scan`, which may change a check."""
    targets = [target for role in roles for target in TARGETS_OF[role]]
    try:
        if with_policies:
            with contextlib.suppress(TooSlow):  # its section 5 calls kubectl several times for each pod
                return {"output": scanner.unaided([*targets, "policies"], min(timeout, POLICIES_SECONDS)), "error": ""}
        return {"output": scanner.unaided(targets, timeout), "error": ""}
    except config.ScanError as error:
        return {"output": "", "error": str(error)}
