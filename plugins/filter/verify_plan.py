from __future__ import annotations

DOCUMENTATION = r"""
name: verify_plan
short_description: Decide which host looks at which, for the verify role
description:
  - Internal to the role C(sprayguard.core.verify).
  - Control planes and etcd hosts are visited even when they are outside the limit.
positional: limit, active, removed
options:
  _input: {description: The inventory's groups., type: dict, required: true}
  limit: {description: The play's hosts., type: list, elements: str, required: true}
  active: {description: Those of them that have not failed., type: list, elements: str, required: true}
  removed: {description: Hosts that have left the cluster., type: list, elements: str, required: true}
"""

EXAMPLES = r"""
plan: "{{ groups | sprayguard.core.verify_plan(ansible_play_hosts_all, ansible_play_hosts, []) }}"
"""

RETURN = r"""
_value: {description: The cluster's hosts by role and the visits by visitor., type: dict}
"""

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.plan import make_plan


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"verify_plan": make_plan}
