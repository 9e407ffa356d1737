# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: upgrade_guard
short_description: Refuse an upgrade that would not go through, with all the reasons
description:
  - Internal to the role C(sprayguard.core.upgrade_guard).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  nodes: {description: "The API's nodes, from M(sprayguard.core.node_turn).", type: dict, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Check the upgrade
  ansible.builtin.import_role:
    name: sprayguard.core.upgrade_guard
"""

RETURN = ""
