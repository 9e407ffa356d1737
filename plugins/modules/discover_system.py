# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: discover_system
short_description: Find the paths and the interpreter that Kubespray uses on a host's system
description:
  - Needs neither root nor Python there, and changes nothing. A host that does not answer gives no variables.
  - Internal to the role C(sprayguard.core.discover).
author: The Sprayguard maintainers (!UNKNOWN)
options: {}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Ask each host for its system
  sprayguard.core.discover_system:
"""

RETURN = """
variables: {description: "Each has C(host), C(name) and C(value).", type: list, elements: dict, returned: always}
system: {description: "Its version of C(cgroup), and of any C(etcd).", type: dict, returned: always}
lacks_python: {description: Whether the host answered and has no Python., type: bool, returned: always}
needs_facts: {description: Whether the inventory builds a path from facts., type: bool, returned: always}
"""
