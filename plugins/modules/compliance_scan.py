#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: compliance_scan
short_description: Run kube-bench on a node, for the compliance role
description:
  - Internal to the role C(sprayguard.core.compliance). Copies the archive to the node, runs kube-bench from a private
    folder and removes both.
  - A node that cannot be scanned does not fail the task. It returns RV(error), and the report fails the run.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  archive: {description: The scanner's archive on the controller., type: path, required: true}
  roles: {description: What it is., type: list, elements: str, choices: [control_plane, etcd, node], required: true}
  paths: {description: Where Kubespray puts things on this node., type: dict, required: true}
  policies: {description: Whether the raw output covers section 5 too., type: bool, required: true}
  timeout: {description: Seconds for one run of the scanner., type: int, required: true}
attributes:
  check_mode: {description: Scans as usual., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Check compliance
  ansible.builtin.import_role:
    name: sprayguard.core.compliance
"""

RETURN = r"""
scan:
  description: The scanner's version, its results by CIS number, its raw output, and what it had to look at.
  type: dict
  returned: if the node was scanned
error:
  description: Why the node was not scanned.
  type: str
  returned: otherwise
"""

import os
import tarfile
import tempfile
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._bench import runner
from ansible_collections.sprayguard.core.plugins.module_utils._bench import scan as bench_scan
from ansible_collections.sprayguard.core.plugins.module_utils._bench.config import ScanError
from ansible_collections.sprayguard.core.plugins.module_utils._kube import processes
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import own_address


def scan(options: dict[str, Any]) -> dict[str, Any]:
    if os.geteuid():
        raise ScanError("kube-bench needs root; pass -b or set ansible_become")
    if not os.path.exists("/bin/ps"):
        raise ScanError("kube-bench needs /bin/ps; install procps")
    paths, timeout, running = options["paths"], options["timeout"], processes.running()
    with runner.unpacked(options["archive"], [tempfile.gettempdir(), "/var/tmp", "/run", "/root"]) as scanner:
        if with_policies := options["policies"] and "kube-apiserver" in running:
            # admin.conf names the first control plane, which may be down.
            server = own_address(running["kube-apiserver"].flags, 6443)
            flags = [f"--kubeconfig={paths['config_dir']}/admin.conf", f"--server={server}", "--request-timeout=10s"]
            scanner.use_kubectl(f"{paths['bin_dir']}/kubectl", *flags)
        raw = bench_scan.unaided(scanner, options["roles"], timeout, with_policies=with_policies)
        return {**bench_scan.scan(scanner, options["roles"], paths, running, timeout), "raw": raw}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "archive": {"type": "path", "required": True},
            "roles": {"type": "list", "elements": "str", "choices": list(bench_scan.TARGETS_OF), "required": True},
            "paths": {"type": "dict", "required": True},
            "policies": {"type": "bool", "required": True},
            "timeout": {"type": "int", "required": True},
        },
        supports_check_mode=True,
    )
    try:
        with runner.exit_on_signals():
            found = scan(module.params)
    except (ScanError, OSError, tarfile.TarError) as error:
        module.exit_json(changed=False, error=str(error))
    module.exit_json(changed=False, scan=found)


if __name__ == "__main__":
    main()
