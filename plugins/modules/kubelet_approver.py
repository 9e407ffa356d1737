# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: kubelet_approver
short_description: Approve kubelet serving certificates that match the inventory, now and from a timer
description:
  - Internal to the role C(sprayguard.core.kubelet_certificates). Runs on a control plane.
  - Installs the timer, approves what is pending, and waits until each awaited kubelet serves a valid certificate.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  identities: {description: What the filter C(kubelet_identities) returns., type: dict, required: true}
  awaited: {description: The hosts whose kubelets to wait for., type: list, elements: str, default: []}
  config_dir: {description: Kubespray's C(kube_config_dir)., type: path, required: true}
  cert_dir: {description: Kubespray's C(kube_cert_dir)., type: path, required: true}
  bin_dir: {description: Kubespray's C(bin_dir)., type: path, required: true}
  unit_dir: {description: The folder of systemd's units., type: path, required: true}
  server: {description: The URL of this host's API server., type: str, required: true}
  timeout: {description: Seconds to wait., type: int, default: 180}
attributes:
  check_mode: {description: Tells what it would install and approve., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Approve kubelet certificates
  sprayguard.core.kubelet_approver:
    identities: "{{ hostvars | sprayguard.core.kubelet_identities(groups, []) }}"
    config_dir: /etc/kubernetes
    cert_dir: /etc/kubernetes/ssl
    bin_dir: /usr/local/bin
    unit_dir: /etc/systemd/system
    server: https://127.0.0.1:6443
"""

RETURN = r"""
approved: {description: The names of the approved requests., type: list, elements: str, returned: success}
"""

import contextlib
import os
import socket
import ssl
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._approver.approver import FORMAT, approve_pending, connect
from ansible_collections.sprayguard.core.plugins.module_utils._approver.rules import allowed_names
from ansible_collections.sprayguard.core.plugins.module_utils._approver.timer import CONFIG, UNIT, timer_files
from ansible_collections.sprayguard.core.plugins.module_utils._host import records, timers
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import KubectlError


def configuration(params: dict[str, Any], folder: str) -> dict[str, Any]:
    earlier = {}
    with contextlib.suppress(OSError, records.DamagedError):  # then it is written anew
        nodes = (records.load(f"{folder}/{CONFIG}", FORMAT) or {}).get("nodes")
        listed = nodes.items() if isinstance(nodes, dict) else ()
        earlier = {node: names for node, names in listed if isinstance(names, list)}
    return {
        "version": FORMAT,
        "kubectl": f"{params['bin_dir']}/kubectl",
        "kubeconfig": f"{params['config_dir']}/admin.conf",
        "server": params["server"],
        "nodes": allowed_names(params["identities"], earlier),
    }


def serving_fault(node: dict[str, Any], ca_file: str) -> str:
    """Shake hands with the kubelet as the API server would."""
    status = node.get("status", {})
    address = next((entry["address"] for entry in status.get("addresses", ()) if entry["type"] == "InternalIP"), "")
    if not address:
        return "it has no InternalIP"
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(ca_file)
    port = status["daemonEndpoints"]["kubeletEndpoint"]["Port"]
    try:
        with socket.create_connection((address, port), timeout=5) as plain:
            context.wrap_socket(plain, server_hostname=address).close()
    except OSError as error:
        return f"{address}:{port} gave {error}"
    return ""


def is_reporting(node: dict[str, Any]) -> bool:
    """True also while the pod network is not up."""
    conditions = node.get("status", {}).get("conditions", ())
    return any(entry["type"] == "Ready" and entry["status"] != "Unknown" for entry in conditions)


def settle(module: AnsibleModule, config: dict[str, Any]) -> list[str]:
    params = module.params
    waiting = {params["identities"][host]["node"]: "" for host in params["awaited"] if host in params["identities"]}
    deadline = time.monotonic() + params["timeout"]
    approved: list[str] = []
    while True:
        try:
            kubectl = connect(config, 30)
            now, left = approve_pending(kubectl, config["nodes"], dry_run=module.check_mode)
            approved += now
            nodes = {node["metadata"]["name"]: node for node in kubectl.items("/api/v1/nodes")}
            # Absent and silent nodes are for verify to report; the timer serves them when they come back.
            names = [name for name in waiting if name in nodes and is_reporting(nodes[name]) and not module.check_mode]
            with ThreadPoolExecutor(16) as pool:
                faults = pool.map(serving_fault, map(nodes.get, names), [f"{params['cert_dir']}/ca.crt"] * len(names))
                waiting = {name: fault for name, fault in zip(names, faults) if fault}
            reasons = {entry["node"]: f"{entry['request']!r} stays pending, as {entry['reason']}" for entry in left}
            if not waiting:
                for reason in reasons.values():
                    module.warn(f"The kubelet certificate request {reason}.")
                return approved
            problem = (
                "These kubelets serve no certificate from the cluster's CA, so `kubectl logs` and `exec` fail there: "
                + "; ".join(f"{name} ({reasons.get(name, fault)})" for name, fault in waiting.items())
                + ". List a node's further names in kubelet_certificates_extra_names, or see `journalctl -u kubelet`."
            )
        except KubectlError as error:  # Kubespray's last play restarts the API servers
            problem = f"Cannot approve kubelet certificates: {error}"
        if time.monotonic() >= deadline:
            module.fail_json(msg=problem, approved=approved)
        time.sleep(1)


def main() -> None:
    paths = {name: {"type": "path", "required": True} for name in ("config_dir", "cert_dir", "bin_dir", "unit_dir")}
    module = AnsibleModule(
        argument_spec={
            "identities": {"type": "dict", "required": True},
            "awaited": {"type": "list", "elements": "str", "default": []},
            "server": {"type": "str", "required": True},
            "timeout": {"type": "int", "default": 180},
            **paths,
        },
        supports_check_mode=True,
    )
    folder = f"{module.params['config_dir']}/sprayguard"
    config = configuration(module.params, folder)
    if not os.path.exists(config["kubeconfig"]):
        module.exit_json(changed=False, approved=[], msg="This host is no control plane yet.")
    try:
        installed = timers.install(module, timer_files(folder, module.params["unit_dir"], config), [f"{UNIT}.timer"])
    except NodeError as error:
        module.fail_json(msg=f"The timer cannot be installed: {error}")
    approved = settle(module, config) if module.params["awaited"] else []
    module.exit_json(changed=installed or bool(approved), approved=approved)


if __name__ == "__main__":
    main()
