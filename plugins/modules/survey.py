# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: survey
short_description: Read what a job must know of a host
description:
  - Needs no Python there, and changes nothing. A failure is part of the result. Always set C(no_log).
  - Internal to Sprayguard's roles.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  job:
    description: Whose questions to ask.
    type: str
    choices: [backup, live_guard, reboot, restore, rotate_encryption_key]
  questions:
    description:
      - In place of O(job), the name of a variable, which is evaluated for the host or the delegate.
      - It has the mappings C(settings) and C(files), and may have C(folders) and C(commands).
    type: str
  commands: {description: "In place of O(job), shell commands by name.", type: dict}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Read the hosts
  sprayguard.core.survey:
    job: restore
  no_log: true
"""

RETURN = """
survey: {description: What was found., type: dict, returned: always}
"""
