# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: rewrite_resources
short_description: Store objects again, so that they get the API server's current encryption
description:
  - Changes no field, and leaves alone what is encrypted already.
  - Internal to Sprayguard's roles.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  resources: {description: As in an encryption configuration., type: list, elements: str, required: true}
  kubectl: {description: The program., type: path, required: true}
  kubeconfig: {description: An administrator's kubeconfig., type: path, required: true}
  server: {description: The URL of the API server to use., type: str, required: true}
  timeout: {description: Seconds for all of it., type: int, default: 3600}
extends_documentation_fragment: [sprayguard.core.modes.no_check]
"""

EXAMPLES = """
- name: Encrypt the existing Secrets
  sprayguard.core.rewrite_resources:
    resources: [secrets]
    kubectl: /usr/local/bin/kubectl
    kubeconfig: /etc/kubernetes/admin.conf
    server: https://127.0.0.1:6443
"""

RETURN = """
rewritten:
  description: For each resource, how many objects were stored anew.
  returned: success
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.rewrite import rewrite

ARGUMENTS = {
    "resources": {"type": "list", "elements": "str", "required": True},
    "kubectl": {"type": "path", "required": True},
    "kubeconfig": {"type": "path", "required": True},
    "server": {"type": "str", "required": True},
    "timeout": {"type": "int", "default": 3600},
}


def main() -> None:
    module = AnsibleModule(ARGUMENTS)
    params = module.params
    kubectl = Kubectl(params["kubectl"], params["kubeconfig"], server=params["server"], timeout=params["timeout"])
    try:
        rewritten = rewrite(kubectl, params["resources"])
    except KubectlError as error:
        module.fail_json(
            msg=f"Some objects are not yet stored anew; all stay readable. Mend this and run again: {error}"
        )
    module.exit_json(changed=any(rewritten.values()), rewritten=rewritten)


if __name__ == "__main__":
    main()
