# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: verify_network
short_description: Try the pod network from a control plane, for the verify role
description:
  - Internal to the role C(sprayguard.core.verify). Starts pods in a namespace of its own, and removes that again.
  - A task gives only O(server), O(node) and O(nodes); the action of the same name adds the rest.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  server: {description: This host's API server., type: str, required: true}
  node: {description: This host's name in Kubernetes., type: str, required: true}
  nodes: {description: The nodes to reach., type: list, elements: str, required: true}
  config_dir: {description: Kubespray's C(kube_config_dir)., type: path, required: true}
  bin_dir: {description: Where kubectl is., type: path, required: true}
  image: {description: "CoreDNS's image, for a cluster that runs none.", type: str, required: true}
  domain: {description: "The cluster's DNS domain, or nothing if DNS is not to be asked.", type: str, required: true}
  timeout: {description: Seconds for each step., type: int, required: true}
  policy_timeout: {description: Seconds for a policy to take effect., type: int, required: true}
extends_documentation_fragment: [sprayguard.core.modes.no_check]
"""

EXAMPLES = """
- name: Verify the cluster
  ansible.builtin.import_role:
    name: sprayguard.core.verify
"""

RETURN = """
seen: {description: "The observation, in a form that only the verify role relies on.", type: dict, returned: always}
"""

import contextlib
import functools

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._verify.network import Probe

ARGUMENTS = {
    "server": {"type": "str", "required": True},
    "node": {"type": "str", "required": True},
    "nodes": {"type": "list", "elements": "str", "required": True},
    "config_dir": {"type": "path", "required": True},
    "bin_dir": {"type": "path", "required": True},
    "image": {"type": "str", "required": True},
    "domain": {"type": "str", "required": True},
    "timeout": {"type": "int", "required": True},
    "policy_timeout": {"type": "int", "required": True},
}


def main() -> None:
    module = AnsibleModule(ARGUMENTS)
    params = module.params
    files = f"{params['bin_dir']}/kubectl", f"{params['config_dir']}/admin.conf"
    kubectl = functools.partial(Kubectl, *files, server=params["server"], timeout=30)
    # The inventory may be ahead of the nodes, which have the image that runs.
    with contextlib.suppress(KubectlError):
        deployment = kubectl().get("/apis/apps/v1/namespaces/kube-system/deployments/coredns")
        params["image"] = deployment["spec"]["template"]["spec"]["containers"][0]["image"]
    names = ("node", "nodes", "image", "domain", "timeout", "policy_timeout")
    module.exit_json(changed=False, seen=Probe(kubectl, *(params[name] for name in names)).run())


if __name__ == "__main__":
    main()
