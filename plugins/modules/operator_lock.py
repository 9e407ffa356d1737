# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: operator_lock
short_description: Keep other operators off a host until this run ends
description:
  - Refuses while another run holds the lock, or while a job is unfinished. Needs no Python on the host.
  - Internal to the role C(sprayguard.core.operator_lock). In check mode it only looks.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  job: {description: The playbook's name., type: str, required: true}
  abandon: {description: Whether C(reset) goes on although a job is unfinished., type: bool, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Take the lock
  sprayguard.core.operator_lock: {job: backup, abandon: false}
"""

RETURN = """
holder: {description: This run's file on the host., type: str, returned: if the host answered}
silent: {description: Why the host was not locked., type: str, returned: otherwise}
"""
