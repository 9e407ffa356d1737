# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: check_recovery
short_description: Refuse an etcd recovery that cannot finish
description:
  - Fails if Kubespray would delete etcd's data and then be unable to restore it.
  - Internal to Sprayguard's roles.
author: The Sprayguard maintainers (!UNKNOWN)
options: {}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Refuse an etcd recovery that cannot finish
  sprayguard.core.check_recovery:
  delegate_to: "{{ groups.etcd[0] }}"
"""

RETURN = """
msg:
  description: The path that the recovery will take.
  returned: always
  type: str
"""
