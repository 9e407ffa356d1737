# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: pod_security_preview
short_description: List the workloads that a default Pod Security level would reject
description:
  - Changes nothing. Internal to Sprayguard's roles.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  level: {description: The level to enforce., type: str, required: true, choices: [privileged, baseline, restricted]}
  exempt_namespaces: {description: Namespaces that are exempt., type: list, elements: str, default: []}
  exempt_runtime_classes: {description: Runtime classes that are exempt., type: list, elements: str, default: []}
  kubectl: {description: The program., type: path, required: true}
  kubeconfig: {description: An administrator's kubeconfig., type: path, required: true}
  servers: {description: API servers' URLs. The first to answer is used., type: list, elements: str, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: See what the restricted level would reject
  sprayguard.core.pod_security_preview:
    level: restricted
    kubectl: /usr/local/bin/kubectl
    kubeconfig: /etc/kubernetes/admin.conf
    servers: [https://127.0.0.1:6443]
"""

RETURN = """
rejected:
  description: For each NAMESPACE/KIND/NAME, the rules that it breaks.
  returned: success
  type: dict
lines:
  description: The same in sentences.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.pod_security import list_workloads, rejected

ARGUMENTS = {
    "level": {"type": "str", "required": True, "choices": ["privileged", "baseline", "restricted"]},
    "exempt_namespaces": {"type": "list", "elements": "str", "default": []},
    "exempt_runtime_classes": {"type": "list", "elements": "str", "default": []},
    "kubectl": {"type": "path", "required": True},
    "kubeconfig": {"type": "path", "required": True},
    "servers": {"type": "list", "elements": "str", "required": True},
}


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    params = module.params
    faults = []
    for server in params["servers"]:
        kubectl = Kubectl(params["kubectl"], params["kubeconfig"], server=server, timeout=300)
        try:
            namespaces = kubectl.items("/api/v1/namespaces")
            items = list_workloads(kubectl)
        except KubectlError as error:
            faults.append(f"{server}: {error}")
            continue
        exempt = params["exempt_namespaces"], params["exempt_runtime_classes"]
        found = rejected(items, namespaces, params["level"], *exempt)
        lines = [f"Pod Security will reject the next pods of {name}: {', '.join(why)}" for name, why in found.items()]
        module.exit_json(changed=False, rejected=found, lines=lines or ["Pod Security will reject no workload's pods."])
    module.fail_json(msg="No API server listed the workloads. " + "; ".join(faults))


if __name__ == "__main__":
    main()
