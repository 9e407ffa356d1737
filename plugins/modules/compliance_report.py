#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: compliance_report
short_description: Judge the scans and write the reports, for the compliance role
description:
  - Internal to the role C(sprayguard.core.compliance). Runs on the controller, on what the role's tasks registered.
  - Fails on an unwaived failure or unknown, and on a node that was not scanned.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  cluster: {description: The cluster's name., type: str, required: true}
  roles: {description: The result of the filter C(compliance_roles)., type: dict, required: true}
  host_etcd: {description: Whether etcd runs outside Kubernetes., type: bool, required: true}
  folder: {description: Where to write the reports., type: path, required: true}
  attestations: {description: The file of attestations on the controller., type: str, default: ""}
  fail_on: {description: Which checks can fail the run., type: str, choices: [scored, all], default: scored}
attributes:
  check_mode: {description: Runs as usual and writes the reports., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Check compliance
  ansible.builtin.import_role:
    name: sprayguard.core.compliance
"""

RETURN = r"""
msg:
  description: The counts, and where the reports are.
  type: str
  returned: always
"""
