# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action tmp_audit_report."""

DOCUMENTATION = """
module: tmp_audit_report
short_description: Judge the hosts' scans and write audit.json
description:
  - A part of the role tmp_audit. Runs on the controller, and reads the scans that the role registered.
  - Prints a summary. Fails if a host could not be scanned, or as O(fail_on) says.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  fail_on:
    description: Which remaining findings fail the task.
    type: str
    choices: [never, live, any]
    required: true
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Report
  sprayguard.core.tmp_audit_report:
    fail_on: never
  run_once: true
"""
