# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: node_turn
short_description: One step in taking a host out of service, and in putting it back
description:
  - Internal to the roles C(sprayguard.core.reboot) and C(sprayguard.core.upgrade_guard).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step:
    description:
      - On the host itself, C(spare) checks that the cluster can do without it, and C(ready) waits for its components.
      - The others run on a control plane. C(look) lists what is healthy, and C(healthy) waits until it is again.
      - C(mark) notes which of O(nodes) take pods, C(drain) empties them, and C(release) uncordons those with that note.
    type: str
    required: true
    choices: [spare, ready, look, mark, drain, release, healthy]
  nodes: {description: Their names in Kubernetes., type: list, elements: str, default: []}
  boot: {description: The boot that a node must have reported before its release., type: str, default: ""}
  before: {description: What C(look) gave as C(health)., type: dict, default: {}}
  allow_outage: {description: Whether etcd may lose its quorum., type: bool, default: false}
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node, sprayguard.core.node.rolling]
"""

EXAMPLES = """
- name: Drain a node
  sprayguard.core.node_turn: {step: drain, nodes: [w1]}
  delegate_to: cp1
"""

RETURN = """
nodes: {description: Each node's state., type: dict, returned: for C(look)}
health: {description: How much of each node and workload is ready., type: dict, returned: for C(look)}
boot: {description: The id of this boot., type: str, returned: for C(ready)}
"""

import functools
import json
from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import ROLLING, Step
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.turns import Turns

ARGUMENTS = {
    "step": {
        "type": "str",
        "required": True,
        "choices": ["spare", "ready", "look", "mark", "drain", "release", "healthy"],
    },
    "nodes": {"type": "list", "elements": "str", "default": []},
    "boot": {"type": "str", "default": ""},
    "before": {"type": "dict", "default": {}},
    "allow_outage": {"type": "bool", "default": False},
    **ROLLING,
}
SMALLEST_WITH_A_SPARE = 3


def spare(parts: Components, allow_outage: bool) -> None:
    for member in parts.etcd.values():
        member.require_spare(60)
        listed = json.loads(member.etcdctl().run("member", "list", "--write-out=json"))["members"]
        if sum(not one.get("isLearner") for one in listed) < SMALLEST_WITH_A_SPARE and not allow_outage:
            raise NodeError(
                f"{member.name} has no member to spare. To accept an outage, pass -e reboot_allow_outage=true"
            )
        member.hand_over()


def act(step: Step, params: Mapping[str, Any]) -> dict[str, Any]:
    parts, name = Components.of(step.layout), params["step"]
    turns = Turns(Kubectl.of_node(step.layout, parts.server, 120), step.timeout, step.ignored_pods)
    if name == "look":
        return {"nodes": turns.nodes(), "health": turns.health()}
    if name == "ready":
        persist(functools.partial(parts.require_all_up, bool(params["nodes"])), step.timeout)
        return {"boot": (read("/proc/sys/kernel/random/boot_id") or "").strip()}
    if name == "spare":
        spare(parts, params["allow_outage"])
    elif name == "healthy":
        turns.wait_as_healthy(params["before"])
    elif name == "mark":
        turns.mark(params["nodes"])
    for node in params["nodes"] if name in ("drain", "release") else ():
        if name == "drain":
            turns.drain(node)
        else:
            turns.release(node, params["boot"])
    return {}


def main() -> None:
    module = AnsibleModule(ARGUMENTS, supports_check_mode=True)
    step, name = Step.of(module.params), module.params["step"]
    try:
        for server in step.other_servers:
            persist(functools.partial(Components.of(step.layout).require_ready, server), min(step.timeout, 60))
        found = act(step, module.params) if name == "look" or not module.check_mode else {}
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{step.layout.host}: {error}")
    module.exit_json(changed=name == "drain", **found)


if __name__ == "__main__":
    main()
