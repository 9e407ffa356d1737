# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: backup_choose
short_description: List the backups, or find the one that C(restore_from) names and fetch it
description:
  - Internal to the role C(sprayguard.core.backup), whose variables it reads. Runs on the controller.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  only_list: {description: Whether only to print the list., type: bool, default: false}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: List the backups
  sprayguard.core.backup_choose: {only_list: true}
"""

RETURN = """
backups: {description: "Each one's C(name), C(label) and C(is_remote).", type: list, returned: if only_list}
path: {description: The backup on the controller., type: str, returned: unless only_list}
"""
