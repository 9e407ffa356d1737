# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: backup_write
short_description: Join the fetched parts into one encrypted file, read it back, and remove old backups
description:
  - Internal to the role C(sprayguard.core.backup), whose variables it reads.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  settings_only: {description: Whether only to check the folder and the keys., type: bool, required: true}
  secret: {description: The key of the fetched parts., type: str}
  surveys: {description: The results of M(sprayguard.core.survey)., type: list, elements: dict}
  snapshots: {description: The results of fetching etcd's snapshot., type: list, elements: dict}
  events: {description: The same for a second etcd for events., type: list, elements: dict}
  files: {description: The results of fetching the hosts' files., type: list, elements: dict}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Write the backup
  sprayguard.core.backup_write: {settings_only: false}
"""

RETURN = """
secret: {description: A new key for the parts., type: str, returned: if settings_only}
path: {description: The backup., type: str, returned: unless settings_only}
id: {description: What confirms its restore., type: str, returned: unless settings_only}
removed: {description: The old backups that went., type: list, elements: str, returned: unless settings_only}
"""
