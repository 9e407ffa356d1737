# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: known_faults
short_description: Mend or name the settings with which Kubespray is known to go wrong
description:
  - Internal to the role C(sprayguard.core.known_faults). Changes nothing on a node.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  table: {description: The file that lists the faults., type: path, required: true}
  accept: {description: The ids of those to pass over., type: list, elements: str, required: true}
  systems: {description: The results of M(sprayguard.core.discover_system)., type: list, elements: dict, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Look for known faults
  sprayguard.core.known_faults:
    table: "{{ role_path }}/files/faults.yml"
    accept: []
    systems: []
"""

RETURN = """
variables: {description: "Each has C(host), C(name) and C(value).", type: list, elements: dict, returned: success}
"""
