# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: check_switches
short_description: Name the switches that are text, which Kubespray takes for true
description:
  - Refuses a job that applies settings, and warns any other. Internal to the role C(sprayguard.core.discover).
author: The Sprayguard maintainers (!UNKNOWN)
options: {}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Check the switches
  sprayguard.core.check_switches:
"""

RETURN = ""
