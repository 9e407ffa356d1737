# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: access_plan
short_description: Compare access_users with what the cluster grants
description:
  - Internal to the role C(sprayguard.core.access).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  surveys: {description: The results of M(sprayguard.core.access_survey)., type: list, elements: dict}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Show what changes
  sprayguard.core.access_plan:
    surveys: "{{ read.results }}"
"""

RETURN = """
rollout: {description: The steps for the role C(job_rollout)., type: list, elements: dict, returned: success}
faults: {description: Others' bindings that ended files still use., type: list, elements: str, returned: success}
"""
