# GNU General Public License v3.0+ (see LICENSE)
DOCUMENTATION = r"""
module: harden_step
short_description: Give one node the files that Kubespray would render, and restart what reads them
description:
  - Internal to the role C(sprayguard.core.harden).
  - Renders on the controller, so that no key is a task's argument, and hands over to M(sprayguard.core.rollout).
author: The Sprayguard maintainers (!UNKNOWN)
options:
  part: {description: Which files., type: str, required: true, choices: [kubelet, control_plane]}
  read_only:
    description: Whether the API server only learns to read what it does not encrypt yet.
    type: bool
    default: false
attributes:
  check_mode: {description: Tells what would change., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Bring the kubelet to the inventory's settings
  sprayguard.core.harden_step:
    part: kubelet
"""

RETURN = r"""
changes: {description: For each path that differs the flags that it loses and gains., type: dict, returned: success}
restart: {description: The components that are restarted., type: list, elements: str, returned: success}
"""
