# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: renewal_step
short_description: Do one step of a renewal, with the variables of the host that it works on
description:
  - Internal to the role C(sprayguard.core.renew_certificates), whose plan it reads.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  step: {description: Which one., type: str, required: true, choices: [sign, kubelet, etcd, node, controller]}
  ca: {description: The CA that signs., type: str, choices: [kubernetes, etcd]}
extends_documentation_fragment: [sprayguard.core.modes.no_check]
"""

EXAMPLES = """
- name: Renew a node's certificates
  sprayguard.core.renewal_step: {step: node}
"""

RETURN = ""
