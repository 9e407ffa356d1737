# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: trust_step
short_description: Do one step of replacing a CA or the token key
description:
  - Internal to the role C(sprayguard.core.rotate_ca). It reads the plan, so that no key is a task's argument.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step:
    description: One of M(sprayguard.core.trust_node) or M(sprayguard.core.trust_api), or one on the controller.
    type: str
    required: true
  job: {description: "For the step C(look), which comes before the plan.", type: str}
  level: {description: The number of stages that are done after it., type: int, default: 0}
  purpose: {description: Which of the plan's choices of pods to restart., type: str}
extends_documentation_fragment: [sprayguard.core.modes]
attributes:
  check_mode: {description: Only the step C(look) may run., support: partial}
"""

EXAMPLES = """
- name: Trust both CAs
  sprayguard.core.trust_step: {step: move, level: 1}
"""

RETURN = ""
