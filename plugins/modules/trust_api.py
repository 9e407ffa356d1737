# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: trust_api
short_description: The API's part in replacing a CA or the token key, from a control plane
description:
  - Internal to the role C(sprayguard.core.rotate_ca).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step: {description: Which one., type: str, required: true, choices: [look, wait, publish, legacy, pods, forget]}
  job: {description: The name of the job's record., type: str, required: true}
  level: {description: The number of stages that the hosts have done., type: int, default: 0}
  authorities: {description: Those whose dependents to look for., type: list, elements: str, default: []}
  choice: {description: Which pods to restart., type: dict}
  purpose: {description: The name under which the time of the change is noted., type: str}
  after: {description: The name of that change. A pod that was made since is not restarted., type: str}
extends_documentation_fragment: [sprayguard.core.modes, sprayguard.core.node, sprayguard.core.node.rolling]
attributes:
  check_mode: {description: Only the step C(look) runs., support: partial}
"""

EXAMPLES = """
- name: Publish both CAs
  sprayguard.core.trust_api: {step: publish, job: rotate_ca, level: 1}
"""

RETURN = """
view: {description: "The nodes, the pods, and what else depends on the old.", type: dict, returned: for look}
restarted: {description: The pods that were restarted., type: list, elements: str, returned: for pods}
"""

from typing import Any, Mapping

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import STEADY_SECONDS, Components
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import ROLLING, Step
from ansible_collections.sprayguard.core.plugins.module_utils._trust import survey, workloads
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.objects import Objects

ARGUMENTS = {
    "step": {"type": "str", "required": True, "choices": ["look", "wait", "publish", "legacy", "pods", "forget"]},
    "job": {"type": "str", "required": True},
    "level": {"type": "int", "default": 0},
    "authorities": {"type": "list", "elements": "str", "default": []},
    "choice": {"type": "dict"},
    "purpose": {"type": "str"},
    "after": {"type": "str"},
    **ROLLING,
}


def change(step: Step, kit: Kit, params: Mapping[str, Any]) -> dict[str, Any]:
    parts, layout, name = Components.of(step.layout), step.layout, params["step"]
    api = Objects(
        Kubectl(layout.program("kubectl"), layout.kubeconfig(), server=parts.server, timeout=120), step.timeout
    )
    if name == "wait":
        persist(lambda: parts.require_ready(parts.server), step.timeout, STEADY_SECONDS)
    elif name == "publish":
        api.publish(kit.required(), params["level"])
    elif name == "legacy":
        api.renew_legacy_tokens(kit.required(), params["level"])
    elif name == "forget":
        workloads.forget_marks(api)
    else:
        since = workloads.mark(api, params["purpose"], params["after"])
        restart = workloads.Restart(api, workloads.Choice(**params["choice"]), since, step.ignored_pods, step.lock)
        try:
            restart.run()
        except NodeError as error:
            remedy = (
                f"Mend that, or list pods that you will restart yourself in {kit.job}_keep_pods, and run this again."
            )
            raise NodeError(f"The pods cannot be restarted: {error}. {remedy}") from None
        return {"changed": bool(restart.done), "restarted": restart.done}
    return {"changed": name != "wait"}


def main() -> None:
    required = [("step", "pods", ["choice", "purpose", "after"])]
    module = AnsibleModule(ARGUMENTS, required_if=required, supports_check_mode=True)
    params, step = module.params, Step.of(module.params)
    kit = Kit(step.layout, params["job"])
    try:
        if params["step"] == "look":
            module.exit_json(changed=False, view=survey.look(kit, step.other_servers, params["authorities"]))
        with lock.step(step.lock):
            result = {"skipped": True} if module.check_mode else change(step, kit, params)
    except (NodeError, OSError) as error:
        module.fail_json(msg=f"{step.layout.host}: {error}")
    module.exit_json(**result)


if __name__ == "__main__":
    main()
