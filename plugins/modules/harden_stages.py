# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

from __future__ import annotations

DOCUMENTATION = """
module: harden_stages
short_description: Put the nodes' planned changes in order, and show it
description:
  - Internal to the role C(sprayguard.core.harden). Changes nothing.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  restarts: {description: By node the components whose files differ., type: dict, required: true}
  serial: {description: "How many kubelets go together, as for Ansible's keyword.", type: raw, required: true}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Show the order
  sprayguard.core.harden_stages: {restarts: {cp1: [kubelet]}, serial: 20%}
"""

RETURN = """
rollout: {description: The steps for the role C(job_rollout)., type: list, elements: dict, returned: success}
"""
