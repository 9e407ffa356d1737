# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: upgrade_survey
short_description: Find out on one host what would stop an upgrade
description:
  - Internal to the role C(sprayguard.core.upgrade_guard). The action of this name fills in the options.
  - Pulls the new images, also in check mode, and changes nothing else.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  folders: {description: Those that need free space., type: list, elements: str, default: []}
  files: {description: Kubespray's downloads., type: list, elements: dict, default: []}
  images: {description: Kubespray's images., type: list, elements: str, default: []}
  pull: {description: The command that pulls one., type: list, elements: str, default: []}
  programs: {description: The new programs with the flags to try., type: list, elements: dict, default: []}
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node]
"""

EXAMPLES = """
- name: Ask each host
  sprayguard.core.upgrade_survey:
"""

RETURN = """
found: {description: "By question, its C(answer) or the C(fault) that kept it open.", type: dict, returned: success}
"""

from typing import Any, Callable

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import NODE, Step
from ansible_collections.sprayguard.core.plugins.module_utils._upgrade.look import Look

ARGUMENTS = {
    **{name: {"type": "list", "elements": "str", "default": []} for name in ("folders", "images", "pull")},
    **{name: {"type": "list", "elements": "dict", "default": []} for name in ("files", "programs")},
    **NODE,
}


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    params, step = module.params, Step.of(module.params)
    look = Look(Components.of(step.layout), step.timeout)
    questions: dict[str, Callable[[], Any]] = {
        "disk": lambda: look.free_bytes(params["folders"]),
        "downloads": lambda: look.unfetchable(params["files"], params["images"], params["pull"]),
        "flags": lambda: {one["program"]: look.complaints(**one) for one in params["programs"]},
    }
    if step.layout.is_etcd:
        questions.update(etcd=lambda: list(look.etcd_faults()), etcd_version=look.etcd_version)
    if step.layout.is_control_plane:
        questions.update(apis=look.deprecated_apis, budgets=look.blocking_budgets)
    found = {}
    for name, ask in questions.items():
        try:
            found[name] = {"answer": ask()}
        except (NodeError, OSError) as error:
            found[name] = {"fault": str(error)}
    module.exit_json(changed=False, found=found)


if __name__ == "__main__":
    main()
