# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: trust_node
short_description: A host's step in replacing a CA or the token key
description:
  - Internal to the role C(sprayguard.core.rotate_ca). Restarts as M(sprayguard.core.rollout) does.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step: {description: Which one., type: str, required: true, choices: [prepare, move, force, tokens, prove, finish]}
  job: {description: The name of the job's record., type: str, required: true}
  level: {description: The number of stages that are done after it., type: int, default: 0}
  plugin_dirs: {description: Where a network plugin keeps copies., type: list, elements: path, default: []}
  record: {description: The record to prepare with., type: dict}
  known: {description: The names of the keys that this cluster has had., type: list, elements: str, default: []}
  pairs:
    description: The credentials to prepare with.
    type: list
    elements: dict
    default: []
    suboptions:
      authority: {description: Under which it is., type: str, required: true}
      level: {description: From which the new one is in use., type: int, required: true}
      old: {description: As PEM., type: str, required: true}
      new: {description: As PEM., type: str, required: true}
extends_documentation_fragment: [sprayguard.core.modes.no_check, sprayguard.core.node, sprayguard.core.node.rolling]
"""

EXAMPLES = """
- name: Trust both CAs
  sprayguard.core.trust_node: {step: move, job: rotate_ca, level: 1}
"""

RETURN = """
refused: {description: The authority of each refused credential., type: list, elements: str, returned: success}
"""

import os

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import ROLLING, Step
from ansible_collections.sprayguard.core.plugins.module_utils._trust import proof
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import Pair, Record
from ansible_collections.sprayguard.core.plugins.module_utils._trust.node import Node
from ansible_collections.sprayguard.core.plugins.module_utils._trust.places import Places

PAIR = {
    "authority": {"type": "str", "required": True},
    "level": {"type": "int", "required": True},
    "old": {"type": "str", "required": True, "no_log": True},
    "new": {"type": "str", "required": True, "no_log": True},
}
ARGUMENTS = {
    "step": {"type": "str", "required": True, "choices": ["prepare", "move", "force", "tokens", "prove", "finish"]},
    "job": {"type": "str", "required": True},
    "level": {"type": "int", "default": 0},
    "plugin_dirs": {"type": "list", "elements": "path", "default": []},
    "record": {"type": "dict"},
    "known": {"type": "list", "elements": "str", "default": []},
    "pairs": {"type": "list", "elements": "dict", "default": [], "options": PAIR},
    **ROLLING,
}


def main() -> None:
    module = AnsibleModule(ARGUMENTS, required_if=[("step", "prepare", ["record"])])
    params, step, name, refused = module.params, Step.of(module.params), module.params["step"], []
    node = Node(step, Kit(step.layout, params["job"]), Places(step.layout, params["plugin_dirs"]))
    try:
        if name == "prepare":
            with lock.step(step.lock):
                pairs = [Pair(**pair) for pair in params["pairs"]]
                node.kit.fill(Record.of(params["record"]), pairs, node.places.keys, params["known"])
        elif name == "tokens":
            node.renew_tokens(params["level"])
        elif name == "prove":
            refused = list(proof.refused(node.kit, os.path.dirname(step.lock) or module.tmpdir))
        elif name == "finish":
            node.finish()
        else:
            node.move(params["level"], is_forced=name == "force")
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{step.layout.host}: {error}")
    for warning in node.warnings:
        module.warn(warning)
    module.exit_json(changed=name != "prove", refused=refused)


if __name__ == "__main__":
    main()
