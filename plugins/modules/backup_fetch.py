# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: backup_fetch
short_description: Bring a part of a backup from a host to the controller, encrypted
description:
  - Internal to the role C(sprayguard.core.backup).
  - A failure is part of the result.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  part: {description: Which one., type: str, required: true, choices: [snapshot, events, files]}
  secret: {description: The key for the way to the controller., type: str}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Fetch etcd's snapshot
  sprayguard.core.backup_fetch: {part: snapshot}
"""

RETURN = """
found: {description: The entry for the backup's manifest., type: dict, returned: if the part was fetched}
error: {description: Why it was not., type: str, returned: otherwise}
"""
