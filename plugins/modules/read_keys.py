# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: read_keys
short_description: Read a control plane's keys
description:
  - Reads the files that Kubespray's variables name for the host, or for the delegate. Needs no Python there.
  - Never fails. An unreachable host or an unreadable file is part of the result. Always set C(no_log).
  - Internal to Sprayguard's roles.
author: The Sprayguard maintainers (!UNKNOWN)
options: {}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Read a control plane's keys
  sprayguard.core.read_keys:
  no_log: true
"""

RETURN = """
node:
  description: What was found, for M(sprayguard.core.resolve_keys).
  returned: always
  type: dict
"""
