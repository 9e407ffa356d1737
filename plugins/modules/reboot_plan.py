# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: reboot_plan
short_description: Work out which hosts reboot, and in which order
description:
  - Internal to the role C(sprayguard.core.reboot).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  answers: {description: The results of M(sprayguard.core.survey)., type: list, elements: dict, required: true}
  nodes: {description: "The API's nodes. Without them, it only tells which API servers to ask.", type: dict}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Reboot the hosts
  ansible.builtin.import_role:
    name: sprayguard.core.reboot
"""

RETURN = """
servers: {description: The API server of each control plane that answers., type: dict, returned: success}
"""
