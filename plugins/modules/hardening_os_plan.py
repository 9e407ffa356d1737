# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: hardening_os_plan
short_description: Work out the settings with which devsec.hardening leaves a host fit for Kubernetes and Ansible
description:
  - Internal to the role C(sprayguard.core.hardening_os). Refuses a host that would lose something.
author: The Sprayguard maintainers (!UNKNOWN)
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Work out the baseline
  sprayguard.core.hardening_os_plan:
"""

RETURN = """
variables: {description: For the roles of devsec.hardening., type: dict, returned: success}
sysctls: {description: The kernel settings that it may change., type: list, elements: str, returned: success}
behind: {description: A host that is reached through this one., type: list, elements: str, returned: success}
"""
