# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: host_survey
short_description: Ask a host for its clock, its names, its disk and what it can reach
description:
  - Internal to the role C(sprayguard.core.host_checks).
author: The Sprayguard maintainers (!UNKNOWN)
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Check the hosts
  ansible.builtin.import_role:
    name: sprayguard.core.host_checks
"""

RETURN = ""
