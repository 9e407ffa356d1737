# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: recovery_step
short_description: Do one step of replacing a control plane or an etcd member, on one host
description:
  - Internal to the role C(sprayguard.core.replace_control_plane).
  - A task gives only O(step); the action of the same name adds the rest.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step:
    description: Which one. The action does C(note) and C(finish) by itself.
    type: str
    required: true
    choices: [quorum, evict, retire, kubeconfigs, forget, flags, upload]
  attempt: {description: Names this run., type: str, required: true}
  parts: {description: Those of the host that the step is about., type: list, elements: str, default: []}
  leaving: {description: The ids of the lost members of each etcd., type: dict, default: {}}
  nodes: {description: The lost nodes., type: list, elements: str, default: []}
  addresses: {description: Those that still lead to an API server., type: list, elements: str, default: []}
  flags: {description: The API server's flags that list etcd's members., type: dict, default: {}}
  snapshot: {description: A snapshot to take in place of the member's own data., type: path, default: ""}
extends_documentation_fragment: [sprayguard.core.modes.no_check, sprayguard.core.node, sprayguard.core.node.rolling]
"""

EXAMPLES = """
- name: Take the lost members out of etcd
  sprayguard.core.recovery_step: {step: evict}
"""

RETURN = ""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._recovery.steps import Steps
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import ROLLING, Step

STEPS = ["quorum", "evict", "retire", "kubeconfigs", "forget", "flags", "upload"]
OWN = {
    "attempt": {"type": "str", "required": True},
    "parts": {"type": "list", "elements": "str", "default": []},
    "leaving": {"type": "dict", "default": {}},
    "nodes": {"type": "list", "elements": "str", "default": []},
    "addresses": {"type": "list", "elements": "str", "default": []},
    "flags": {"type": "dict", "default": {}},
    "snapshot": {"type": "path", "default": ""},
}


def main() -> None:
    module = AnsibleModule({"step": {"type": "str", "required": True, "choices": STEPS}, **OWN, **ROLLING})
    steps = Steps(Step.of(module.params), **{name: module.params[name] for name in OWN})
    try:
        steps.run(module.params["step"])
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{steps.step.layout.host}: {str(error).rstrip('. ')}. Then run this again.")
    for warning in steps.warnings:
        module.warn(warning)
    module.exit_json(changed=True)


if __name__ == "__main__":
    main()
