#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: compliance_objects
short_description: List roles, pods and namespaces through this host's API server, for the compliance role
description:
  - Internal to the role C(sprayguard.core.compliance). The lists go into a temporary file on the controller.
  - A list that cannot be read does not fail the task. The checks that need it are unknown.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  bin_dir: {description: Where kubectl is., type: path, required: true}
  kubeconfig: {description: An administrator's kubeconfig., type: path, required: true}
  timeout: {description: Seconds for one list., type: int, required: true}
attributes:
  check_mode: {description: Runs as usual., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Check compliance
  ansible.builtin.import_role:
    name: sprayguard.core.compliance
"""

RETURN = r"""
path:
  description: The file on the controller, which goes when the run ends.
  type: str
  returned: if the host answered
error:
  description: Why nothing was listed.
  type: str
  returned: otherwise
"""

import json

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._bench import objects
from ansible_collections.sprayguard.core.plugins.module_utils._kube import processes
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import own_address
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "bin_dir": {"type": "path", "required": True},
            "kubeconfig": {"type": "path", "required": True},
            "timeout": {"type": "int", "required": True},
        },
        supports_check_mode=True,
    )
    options, server = module.params, processes.running().get("kube-apiserver")
    if not server:
        module.fail_json(msg="kube-apiserver is not running")
        return
    # admin.conf names the first control plane, which may be down.
    address = own_address(server.flags, 6443)
    kubectl = Kubectl(
        f"{options['bin_dir']}/kubectl", options["kubeconfig"], timeout=options["timeout"], server=address
    )
    module.exit_json(changed=False, seen=json.dumps(objects.look(kubectl)))  # as one text, which Ansible need not walk


if __name__ == "__main__":
    main()
