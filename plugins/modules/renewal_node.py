# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: renewal_node
short_description: Renew a node's Kubernetes certificates, restart what reads them, and check what it then serves
description:
  - Internal to the role C(sprayguard.core.renew_certificates). Restarts as M(sprayguard.core.rollout) does.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  kubeadm: {description: The names to give to C(kubeadm certs renew)., type: list, elements: str, required: true}
  kubelet: {description: The files with the kubelet's certificate to renew., type: list, elements: path, required: true}
  copies: {description: Further kubeconfigs to refresh., type: list, elements: path, required: true}
  renewed: {description: The new PEM for each old one that kubeadm does not manage., type: dict, required: true}
  cert_dir: {description: The folder of the PKI., type: path, required: true}
extends_documentation_fragment: [sprayguard.core.modes.no_check, sprayguard.core.node, sprayguard.core.node.rolling]
"""

EXAMPLES = """
- name: Renew the API server's certificate
  sprayguard.core.renewal_node:
    kubeadm: [apiserver]
    kubelet: []
    copies: []
    renewed: {}
    cert_dir: /etc/kubernetes/ssl
    node: cp1
    bin_dir: /usr/local/bin
    config_dir: /etc/kubernetes
    manifest_dir: /etc/kubernetes/manifests
"""

RETURN = """
restart: {description: The components that were restarted., type: list, elements: str, returned: success}
"""

import os
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._pki.served import require_served
from ansible_collections.sprayguard.core.plugins.module_utils._renewal import renewal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock, step
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import KUBELET
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File, Rollout

READERS = {
    "admin.conf": "",
    "super-admin.conf": "",
    "controller-manager.conf": "kube-controller-manager",
    "scheduler.conf": "kube-scheduler",
}


def wanted_files(params: Mapping[str, Any], scratch: str) -> list[File]:
    folders = params["bin_dir"], params["config_dir"], params["cert_dir"], scratch
    made = renewal.by_kubeadm(params["kubeadm"], *folders) if params["kubeadm"] else {}
    files = [File(path, text, READERS.get(os.path.basename(path), "kube-apiserver")) for path, text in made.items()]
    for path in map(os.path.realpath, params["kubelet"]):
        files.append(File(path, renewal.swap(read(path) or "", params["renewed"]), KUBELET))
    admin = os.path.join(params["config_dir"], "admin.conf")
    for path in filter(os.path.exists, map(os.path.realpath, params["copies"])):
        text = renewal.follow(read(path) or "", read(admin) or "", made.get(admin, ""))
        files += [File(path, renewal.swap(text, params["renewed"]))] if path != os.path.realpath(admin) else []
    return files


def require_in_use(params: Mapping[str, Any], rollout: Rollout) -> None:
    server, certs = rollout.components.server, params["cert_dir"]
    require_served(server, f"{certs}/apiserver.crt", f"{certs}/ca.crt")
    for name in filter(READERS.__contains__, params["kubeadm"]):
        kubeconfig = os.path.join(params["config_dir"], name)
        Kubectl(os.path.join(params["bin_dir"], "kubectl"), kubeconfig, server=server, timeout=10).raw("/api")


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "kubeadm": {"type": "list", "elements": "str", "required": True},
            "kubelet": {"type": "list", "elements": "path", "required": True},
            "copies": {"type": "list", "elements": "path", "required": True},
            "renewed": {"type": "dict", "required": True},
            "cert_dir": {"type": "path", "required": True},
            **step.ROLLING,
        }
    )
    params = module.params
    scratch = os.path.dirname(params["lock"]) or module.tmpdir  # the lock's folder is in memory
    try:
        with lock.step(params["lock"]):
            rollout = step.prepare(params, "certificates", lambda: wanted_files(params, scratch))
            if rollout.needed:
                rollout.run(params["other_servers"])
        if params["server"]:
            persist(lambda: require_in_use(params, rollout), params["timeout"])
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{step.node_name(params)}: {error}")
    for warning in rollout.warnings:
        module.warn(warning)
    module.exit_json(changed=rollout.needed, restart=sorted(rollout.restart))


if __name__ == "__main__":
    main()
