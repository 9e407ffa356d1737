# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: trust_plan
short_description: Work out what is left of replacing a CA or the token key, and make the new keys
description:
  - Internal to the role C(sprayguard.core.rotate_ca). It reads what that role's earlier tasks have registered.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  job: {description: Which job., type: str, required: true, choices: [rotate_ca, rotate_service_account_key]}
  strays_only: {description: Only bring workers under the cluster's CAs. Begin no rotation., type: bool, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Plan the rotation
  sprayguard.core.trust_plan: {job: rotate_ca, strays_only: false}
"""

RETURN = """
rollout: {description: The steps., type: list, elements: dict, returned: success}
"""
