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
  renewed:
    description: The new PEM for each old one that kubeadm does not manage. A new private key may follow it.
    type: dict
    required: true
  wait: {description: Whether to check that it comes up. It cannot while etcd is down., type: bool, default: true}
  cert_dir: {description: The folder of the PKI., type: path}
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

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._renewal.node import NodeRenewal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import ROLLING, Step


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "kubeadm": {"type": "list", "elements": "str", "required": True},
            "kubelet": {"type": "list", "elements": "path", "required": True},
            "copies": {"type": "list", "elements": "path", "required": True},
            "renewed": {"type": "dict", "required": True, "no_log": True},
            "wait": {"type": "bool", "default": True},
            "cert_dir": {"type": "path"},
            **ROLLING,
        }
    )
    params, step = module.params, Step.of(module.params)
    node = NodeRenewal(step.layout, params["kubeadm"], params["kubelet"], params["copies"], params["renewed"])
    scratch = os.path.dirname(step.lock) or module.tmpdir  # the lock's folder is in memory
    try:
        with step.rolling("certificates", lambda: node.files(scratch)) as rollout:
            if not params["wait"]:
                rollout.force()
            elif rollout.needed:
                rollout.run(step.other_servers)
        if step.server:
            persist(lambda: node.require_in_use(step.server), step.timeout)
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{step.layout.node_name}: {error}")
    for warning in rollout.warnings:
        module.warn(warning)
    module.exit_json(changed=rollout.needed, restart=sorted(rollout.restart))


if __name__ == "__main__":
    main()
