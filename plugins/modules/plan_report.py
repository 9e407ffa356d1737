# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: plan_report
short_description: Show how the cluster differs from the inventory, and plan the steps
description:
  - Internal to the role C(sprayguard.core.plan). Writes C(plan.json), and changes nothing on a node.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  settle: {description: "At a job's end: fail if a setting is still not in effect.", type: bool, default: false}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Show the plan
  sprayguard.core.plan_report:
"""

RETURN = """
rollout: {description: The steps for the role C(job_rollout)., type: list, elements: dict, returned: success}
"""
