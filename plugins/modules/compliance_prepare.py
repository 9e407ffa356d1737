#!/usr/bin/python
# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = r"""
module: compliance_prepare
short_description: Get kube-bench for a node, for the compliance role
description:
  - Internal to the role C(sprayguard.core.compliance). Asks the node for its architecture, and gets the scanner onto
    the controller, once a run. Fails only on a malformed waiver or attestation.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  url: {description: "A release archive's URL or path; empty for the pinned one.", type: str, required: true}
  checksum: {description: "Its SHA-256; empty for the pinned one.", type: str, required: true}
  binary: {description: A program on the controller to use in its place., type: str, required: true}
  waivers: {description: The operator's waivers., type: list, elements: dict, required: true}
  attestations: {description: The file of attestations on the controller., type: str}
  wants_proxy: {description: Whether the inventory deploys kube-proxy., type: bool, required: true}
attributes:
  check_mode: {description: Runs as usual., support: full}
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = r"""
- name: Check compliance
  ansible.builtin.import_role:
    name: sprayguard.core.compliance
"""

RETURN = r"""
scanner:
  description: The C(path) of its archive on the controller, its C(source) and its C(sha256).
  type: dict
  returned: if the node answered and the scanner is sound
error:
  description: Why the node cannot be scanned.
  type: str
  returned: otherwise
waivers:
  description: The waivers that cover this node.
  type: list
  returned: success
"""
