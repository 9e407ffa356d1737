from __future__ import annotations

DOCUMENTATION = r"""
name: kubelet_allow_list
short_description: The addresses that a kubelet may talk to
description: Internal to the role C(sprayguard.core.hardening_profile).
positional: groups, others
options:
  _input: {description: The C(hostvars)., type: dict, required: true}
  groups: {description: The inventory's groups., type: dict, required: true}
  others:
    description: Further addresses and ranges. Anything else is dropped.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
kubelet_secure_addresses: "{{ hostvars | sprayguard.core.kubelet_allow_list(groups, [kube_pods_subnets]) }}"
"""

RETURN = r"""
_value: {description: A value for systemd's C(IPAddressAllow)., type: str}
"""

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.addresses import kubelet_allow_list


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"kubelet_allow_list": kubelet_allow_list}
