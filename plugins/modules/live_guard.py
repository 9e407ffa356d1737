# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: live_guard
short_description: Refuse an inventory that would destroy the live cluster
description:
  - Internal to the role C(sprayguard.core.live_guard).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  answers: {description: The results of M(sprayguard.core.survey)., type: list, elements: dict, required: true}
  allow: {description: The variables that may differ., type: list, elements: str, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Guard the live cluster
  ansible.builtin.import_role:
    name: sprayguard.core.live_guard
"""

RETURN = ""
