# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: access_survey
short_description: Ask one control plane who has access
description:
  - Internal to the role C(sprayguard.core.access).
author: The Sprayguard maintainers (!UNKNOWN)
options: {}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Read who has access
  sprayguard.core.access_survey:
"""

RETURN = """
found: {description: What M(sprayguard.core.access_api) found., type: dict, returned: if the API server answered}
fault: {description: Why there is no answer., type: str, returned: otherwise}
"""
