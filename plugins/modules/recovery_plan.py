# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: recovery_plan
short_description: Decide which control planes and etcd members stay, leave and join
description:
  - Internal to the role C(sprayguard.core.replace_control_plane), whose variables it reads. Changes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  surveys: {description: The results of M(sprayguard.core.recovery_survey)., type: list, elements: dict}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Plan the replacement
  sprayguard.core.recovery_plan:
    surveys: "{{ read.results }}"
"""

RETURN = """
rollout: {description: The steps for the role C(job_rollout)., type: list, elements: dict, returned: success}
order: {description: The hosts of each group with those that stay first., type: dict, returned: success}
"""
