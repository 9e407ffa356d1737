# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: host_checks
short_description: Refuse hosts on which a deploy would fail, with all the reasons
description:
  - Internal to the role C(sprayguard.core.host_checks).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  hosts: {description: The answers of M(sprayguard.core.host_survey)., type: list, elements: dict, required: true}
  free_gb: {description: The space that images need., type: float, required: true}
  skip: {description: The checks to leave out., type: list, elements: str, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Check the hosts
  ansible.builtin.import_role:
    name: sprayguard.core.host_checks
"""

RETURN = ""
