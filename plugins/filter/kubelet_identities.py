from __future__ import annotations

DOCUMENTATION = r"""
name: kubelet_identities
short_description: The names and addresses that each kubelet's certificate may hold
description: Internal to the role C(sprayguard.core.kubelet_certificates).
positional: groups, removed
options:
  _input: {description: The C(hostvars)., type: dict, required: true}
  groups: {description: The inventory's groups., type: dict, required: true}
  removed: {description: Hosts that have left the cluster., type: list, elements: str, required: true}
"""

EXAMPLES = r"""
nodes: "{{ hostvars | sprayguard.core.kubelet_identities(groups, []) }}"
"""

RETURN = r"""
_value: {description: For each host its C(node) name and its C(addresses) and C(extra) names., type: dict}
"""

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.addresses import kubelet_identities


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"kubelet_identities": kubelet_identities}
