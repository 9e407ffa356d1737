#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: verify_report
short_description: Judge a cluster's health, for the verify role
description:
  - Internal to the role C(sprayguard.core.verify). Runs on the controller, on what C(verify_observe) saw.
  - While a fault may still pass and time is left, it pauses and asks for another look. Otherwise it prints the
    table, writes the report, and fails on a failure or an unknown.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  plan: {description: The result of the filter C(verify_plan)., type: dict, required: true}
  path: {description: Where to write the JSON report., type: path, required: true}
  partial: {description: Whether the run may have left steps out., type: bool, required: true}
  started: {description: "When the first look began, in seconds since 1970.", type: float, required: true}
  wait: {description: Seconds to allow for things to settle., type: int, required: true}
  skip: {description: Checks to leave out., type: list, elements: str, required: true}
  ca_warn_days: {description: Warn of a CA with fewer days left., type: int, default: 0}
  warn_days: {description: Warn of a certificate with fewer days left., type: int, required: true}
  network: {description: How the pod network did. An empty one asks for RV(probe) in place of the table., type: dict}
  backups: {description: "For the check C(backup): C(is_strict), C(warn_days) and C(drill_warn_days).", type: dict}
  fail_days: {description: Fail on a certificate with fewer days left., type: int, required: true}
attributes:
  check_mode: {description: Runs as usual and writes the report., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Verify the cluster
  ansible.builtin.import_role:
    name: sprayguard.core.verify
"""

RETURN = r"""
probe: {description: Where to try the pod network., type: dict, returned: when that is the next step}
again:
  description: Whether the hosts should be observed once more.
  type: bool
  returned: success
"""
