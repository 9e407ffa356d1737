# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
module: apply_step
short_description: Carry out one host's share of a plan
description:
  - Internal to the role C(sprayguard.core.apply). The action of this name hands files to M(sprayguard.core.rollout).
  - This module itself changes kube-proxy's settings, and restarts its pods.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  part: {description: Which share., type: str, required: true, choices: [runtime, etcd, kubelet, control_plane, proxy]}
  proxy: {description: kube-proxy's configuration., type: str, default: ""}
extends_documentation_fragment: [sprayguard.core.modes.no_check, sprayguard.core.node, sprayguard.core.node.rolling]
"""

EXAMPLES = """
- name: Give the kubelet its planned files
  sprayguard.core.apply_step:
    part: kubelet
"""

RETURN = """
restart: {description: The components that were restarted., type: list, elements: str, returned: success}
"""

from ansible.module_utils.basic import AnsibleModule
from ansible_collections.sprayguard.core.plugins.module_utils._change.objects import Proxy
from ansible_collections.sprayguard.core.plugins.module_utils._change.survey import PARTS
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import ROLLING, Step

ARGUMENTS = {
    "part": {"type": "str", "required": True, "choices": [*PARTS, "proxy"]},
    "proxy": {"type": "str", "default": ""},
    **ROLLING,
}


def main() -> None:
    module = AnsibleModule(ARGUMENTS)
    step = Step.of(module.params)
    try:
        with lock.step(step.lock):
            Proxy(Kubectl.of_node(step.layout, step.server, 60), step.timeout, step.lock).change(module.params["proxy"])
    except NodeError as error:
        module.fail_json(msg=str(error))
    module.exit_json(changed=True, restart=["kube-proxy"])


if __name__ == "__main__":
    main()
