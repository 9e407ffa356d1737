# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action tmp_audit_release."""

DOCUMENTATION = """
module: tmp_audit_release
short_description: End Mitogen's interpreters on a host
description:
  - A part of the role tmp_audit. It is C(meta=reset_connection) for Mitogen alone, and honours C(delegate_to).
  - The Python Kubernetes client inside an interpreter keeps using its temp files until the interpreter ends.
author: The Sprayguard maintainers (!UNKNOWN)
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: End the controller's interpreter
  sprayguard.core.tmp_audit_release:
  delegate_to: localhost
"""
