# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: rotation_plan
short_description: Work out from the control planes' files which stages of a rotation are left
description:
  - Internal to the role C(sprayguard.core.rotate_encryption_key). Changes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  surveys: {description: The results of M(sprayguard.core.survey)., type: list, elements: dict}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Work out the stages
  sprayguard.core.rotation_plan:
    surveys: "{{ read.results }}"
  register: _rotate_encryption_key_plan
"""

RETURN = """
rollout: {description: The steps for the role C(job_rollout)., type: list, elements: dict, returned: success}
is_new: {description: Whether no control plane has the new key yet., type: bool, returned: success}
stages: {description: The files of each stage that is left., type: list, elements: dict, returned: success}
"""
