#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: verify_observe
short_description: Observe the health of one node, for the verify role
description:
  - Internal to the role C(sprayguard.core.verify). Changes nothing, judges nothing and returns no secret.
  - The action of the same name fills in the options from the variables of the observed host, which may be a delegate.
    It reports a host that does not answer as an observation, so that the others still get judged.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  config_dir: {description: Kubespray's C(kube_config_dir)., type: path, required: true}
  cert_dir: {description: Kubespray's C(kube_cert_dir)., type: path, required: true}
  bin_dir: {description: Where kubectl and etcdctl are., type: path, required: true}
  timeout: {description: Seconds that each server may take., type: int, required: true}
  certificates: {description: PEM files and kubeconfigs to read., type: list, elements: path, required: true}
  api_port: {description: The API server's port. Only for a control plane., type: int}
  backup_status: {description: The report of the backup timers. Only for a control plane., type: path}
  etcd: {description: "C(endpoints) by name, C(tls) files and C(traces) of an install. Only for a member.", type: dict}
  dns: {description: "The C(server) to ask for C(name), and the C(expected) address.", type: dict}
attributes:
  check_mode: {description: Runs as usual., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Verify the cluster
  ansible.builtin.import_role:
    name: sprayguard.core.verify
"""

RETURN = r"""
seen:
  description: The observation, in a form that only the verify role relies on.
  type: dict
  returned: always
"""

import contextlib
import socket
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import any_present
from ansible_collections.sprayguard.core.plugins.module_utils._kube import processes
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import encryption_config, own_address
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import in_files
from ansible_collections.sprayguard.core.plugins.module_utils._verify import ask_api, ask_dns, ask_etcd


def observe(options: Mapping[str, Any]) -> dict[str, Any]:
    config_dir, cert_dir, bin_dir, timeout = (
        options[name] for name in ("config_dir", "cert_dir", "bin_dir", "timeout")
    )
    running = processes.running(processes.KUBERNETES, [config_dir, cert_dir, "/etc/kubernetes"])
    flags = {program: process.flags for program, process in running.items()}
    admin_conf = f"{config_dir}/admin.conf"
    seen: dict[str, Any] = {
        "hostname": socket.gethostname(),
        "flags": flags,
        "joined": "kube-apiserver" in flags or any_present([f"{config_dir}/kubelet.conf", admin_conf]),
        "certificates": in_files(options["certificates"]),
    }
    if options["backup_status"]:
        with contextlib.suppress(records.DamagedError):  # the check says so
            seen["backup"] = records.load(options["backup_status"], 1, order=str, since=int)
    with ThreadPoolExecutor(4) as pool:
        pending, members = {}, {}
        if options["api_port"] and seen["joined"]:
            server = flags.get("kube-apiserver", {})
            path = server.get("encryption-provider-config", [f"{cert_dir}/secrets_encryption.yaml"])[-1]
            seen["encryption"] = encryption_config(path)
            seen["server"] = own_address(server, options["api_port"])
            kubectl = Kubectl(f"{bin_dir}/kubectl", admin_conf, timeout=timeout, server=seen["server"], attempts=2)
            pending["api"] = pool.submit(ask_api.ask, kubectl, "encryption-provider-config" in server)
        if options["dns"] and seen["joined"]:
            pending["dns"] = pool.submit(ask_dns.lookup, timeout=timeout / 2, **options["dns"])
        etcd = options["etcd"]
        if etcd and any_present(etcd["traces"]):
            for name, endpoint in etcd["endpoints"].items():
                members[name] = pool.submit(ask_etcd.ask, Etcdctl(bin_dir, endpoint, etcd["tls"], timeout // 2))
    seen["etcd"] = {name: future.result() for name, future in members.items()}
    return {**seen, **{name: future.result() for name, future in pending.items()}}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "config_dir": {"type": "path", "required": True},
            "cert_dir": {"type": "path", "required": True},
            "bin_dir": {"type": "path", "required": True},
            "timeout": {"type": "int", "required": True},
            "certificates": {"type": "list", "elements": "path", "required": True},
            "api_port": {"type": "int"},
            "backup_status": {"type": "path"},
            "etcd": {"type": "dict"},
            "dns": {"type": "dict"},
        },
        supports_check_mode=True,
    )
    try:
        module.exit_json(changed=False, seen=observe(module.params))
    except PermissionError as error:
        module.fail_json(msg=f"{error.filename}: {error.strerror}; run with -b or set ansible_become")


if __name__ == "__main__":
    main()
