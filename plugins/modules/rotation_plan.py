# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: rotation_plan
short_description: Work out from the control planes' files which stages of a rotation are left
description:
  - Internal to the role C(sprayguard.core.rotate_encryption_key), whose variables it reads. Changes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options: {}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Work out the stages
  sprayguard.core.rotation_plan:
  register: _rotate_encryption_key_plan
"""

RETURN = """
is_new: {description: Whether no control plane has the new key yet., type: bool, returned: success}
stages: {description: The files of each stage that is left., type: list, elements: dict, returned: success}
"""
