# GNU General Public License v3.0+ (see LICENSE)
"""Documentation of the action of the same name."""

DOCUMENTATION = """
module: resolve_keys
short_description: Choose the cluster's keys, or refuse
description:
  - Refuses every state in which Kubespray would lose or split a key.
  - Evaluates each secret once, prefers the live keys, and keeps the C(.creds) files up to date.
  - Internal to Sprayguard's roles.
author: The Sprayguard maintainers (!UNKNOWN)
options:
  nodes:
    description: The results of M(sprayguard.core.read_keys) for all control planes and etcd members.
    type: list
    elements: dict
    required: true
extends_documentation_fragment: [sprayguard.core.modes]
"""

EXAMPLES = """
- name: Choose the cluster's keys, or refuse
  sprayguard.core.resolve_keys:
    nodes: "{{ found.results | map(attribute='node') }}"
  run_once: true
"""

RETURN = """
kubeadm_certificate_key:
  description: The key to pin. Hidden from output.
  returned: success
  type: str
kube_encrypt_token:
  description: The key to pin. Hidden from output.
  returned: success
  type: str
"""
