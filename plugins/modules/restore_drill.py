# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: restore_drill
short_description: Start a throwaway etcd and API server from a backup, and read all that it holds
description:
  - Internal to the role C(sprayguard.core.restore), whose variables it reads.
  - Runs on the controller, and contacts no host. In check mode it writes no report.
author: The Sprayguard maintainers (!UNKNOWN)
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Prove the backup
  sprayguard.core.restore_drill:
"""

RETURN = """
report: {description: The content of C(drill.json)., type: dict, returned: success}
"""
