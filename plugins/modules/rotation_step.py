# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: rotation_step
short_description: Do one step of a rotation on one host
description:
  - Internal to the role C(sprayguard.core.rotate_encryption_key).
  - It reads the plan, so that no key is a task's argument.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step: {description: Which one., type: str, required: true, choices: [check, rewrite, prove, restart, finish]}
  stage: {description: The stage's place in the plan., type: int, default: 0}
extends_documentation_fragment: [sprayguard.core.modes]
attributes:
  check_mode: {description: Only the step C(check) may run., support: partial}
"""

EXAMPLES = """
- name: Give the API server the first stage's keys
  sprayguard.core.rotation_step: {step: restart, stage: 0}
"""

RETURN = ""
