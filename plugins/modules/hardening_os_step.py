# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: hardening_os_step
short_description: Keep a way back while a host's operating system and SSH server are changed
description:
  - Internal to the role C(sprayguard.core.hardening_os).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step:
    description:
      - C(begin) copies the files and starts a timer that puts them back. C(extend) starts that timer anew.
      - C(prove) logs in anew, and becomes root. C(keep) ends the timer, and C(undo) does its work at once.
    type: str
    required: true
    choices: [begin, extend, prove, keep, undo]
  seconds: {description: Until the timer acts., type: int, default: 0}
  sysctls: {description: The kernel settings whose values to note., type: list, elements: str, default: []}
extends_documentation_fragment: [sprayguard.core.modes.no_check, sprayguard.core.node.layout]
"""

EXAMPLES = """
- name: Keep a way back
  sprayguard.core.hardening_os_step: {step: begin, seconds: 900}
"""

RETURN = """
outcome: {description: How the host stands., type: str, returned: for C(undo)}
"""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._baseline.way_back import WayBack
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.records import DamagedError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import LAYOUT

ARGUMENTS = {
    "step": {"type": "str", "required": True, "choices": ["begin", "extend", "prove", "keep", "undo"]},
    "seconds": {"type": "int", "default": 0},
    "sysctls": {"type": "list", "elements": "str", "default": []},
    **LAYOUT,
}


def main() -> None:
    module = AnsibleModule(ARGUMENTS)
    params, layout = module.params, NodeLayout.of(module.params)
    way = WayBack(layout.backup_node_dir, layout.root)
    steps = {
        "begin": lambda: way.begin(params["sysctls"], params["seconds"]),
        "extend": lambda: way.extend(params["seconds"]),
        "keep": way.keep,
        "undo": way.undo,
    }
    try:
        steps[params["step"]]()
    except (NodeError, OSError, DamagedError) as error:
        module.fail_json(msg=f"{layout.host}: {error}.")
    module.exit_json(changed=params["step"] == "undo")


if __name__ == "__main__":
    main()
