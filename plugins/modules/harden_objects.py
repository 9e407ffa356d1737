# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: harden_objects
short_description: Give namespaces a network policy, and take the tokens from default service accounts
description:
  - Internal to the role C(sprayguard.core.hardening_cluster). Uses this host's own API server.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  deny_traffic: {description: Whether a namespace with no NetworkPolicy gets one., type: bool, required: true}
  unmount_tokens: {description: Whether default service accounts lose their tokens., type: bool, required: true}
  private_proxy_files: {description: Whether kube-proxy's files get mode 600., type: bool, required: true}
  skip_namespaces: {description: Patterns of namespaces to leave alone., type: list, elements: str, default: []}
  exempt_namespaces: {description: Those that Pod Security exempts., type: list, elements: str, default: []}
  may_break: {description: Whether to change what a workload uses., type: bool, default: false}
  kubectl: {description: The program., type: path, required: true}
  kubeconfig: {description: An administrator's kubeconfig., type: path, required: true}
attributes:
  check_mode: {description: Tells what it would change., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Harden the cluster's objects
  ansible.builtin.import_role:
    name: sprayguard.core.hardening_cluster
"""

RETURN = """
plan:
  description: A line for each change, with the workloads that it may break.
  returned: success
  type: list
"""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._kube import processes
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import own_address
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._strict import objects

ARGUMENTS = {
    **{name: {"type": "bool", "required": True} for name in ("deny_traffic", "unmount_tokens", "private_proxy_files")},
    **{name: {"type": "list", "elements": "str", "default": []} for name in ("skip_namespaces", "exempt_namespaces")},
    "may_break": {"type": "bool", "default": False},
    **{name: {"type": "path", "required": True} for name in ("kubectl", "kubeconfig")},
}


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    options, server = dict(module.params), processes.running().get("kube-apiserver")
    address = own_address(server.flags if server else {}, 6443)
    kubectl = Kubectl(options.pop("kubectl"), options.pop("kubeconfig"), server=address, timeout=300)
    try:
        changes = list(objects.changes(kubectl, objects.Wanted(**options)))
        due = [change for change in changes if change.is_due]
        for change in () if module.check_mode else due:
            objects.make(kubectl, change)
    except KubectlError as error:
        module.fail_json(msg=f"The strict profile is not in place: {error}. Mend the API server, and run this again.")
        return
    if waiting := [change.title for change in changes if not change.is_due]:
        module.warn(
            f"{len(waiting)} changes of the strict profile could break workloads, and were not made, as in "
            f"'{waiting[0]}'. `harden.yml --check` lists them, and harden.yml makes them."
        )
    plan = [f"{c.title}. This may break {', '.join(c.breaks)}" if c.breaks else c.title for c in due]
    module.exit_json(changed=bool(due), plan=plan)


if __name__ == "__main__":
    main()
