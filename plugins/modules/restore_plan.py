# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: restore_plan
short_description: Check a backup against the hosts, show what its restore does, and ask for the confirmation
description:
  - Internal to the role C(sprayguard.core.restore), whose variables it reads. Changes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  surveys: {description: The results of M(sprayguard.core.survey)., type: list, elements: dict}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Check the backup
  sprayguard.core.restore_plan:
    surveys: "{{ read.results }}"
  register: _restore_plan
"""

RETURN = """
rollout: {description: The steps for the role C(job_rollout)., type: list, elements: dict, returned: success}
install: {description: The hosts that lack a program., type: list, elements: str, returned: success}
network: {description: The hosts whose network plugin is set up., type: list, elements: str, returned: success}
is_rebuild: {description: Whether it goes onto new machines., type: bool, returned: success}
is_placed: {description: Whether an earlier run left only the start to do., type: bool, returned: success}
"""
