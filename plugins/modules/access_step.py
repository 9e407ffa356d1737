# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: access_step
short_description: Change the role bindings, or issue people's files
description:
  - Internal to the role C(sprayguard.core.access).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step: {description: Which one., type: str, required: true, choices: [bind, issue]}
  revision: {description: That of the record as this run last saw it., type: str, required: true}
extends_documentation_fragment: [sprayguard.core.modes.no_check]
"""

EXAMPLES = """
- name: Issue the files
  sprayguard.core.access_step: {step: issue, revision: "412"}
"""

RETURN = """
revision: {description: That of the stored record., type: str, returned: success}
"""
