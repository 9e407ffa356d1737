# GNU General Public License v3.0+ (see LICENSE)
from __future__ import annotations

DOCUMENTATION = """
name: checked_hosts
short_description: Return the pattern C(all), unless the inventory is unsafe to use
description:
  - The inventory guard. Meant for the C(hosts) keyword of the first play, which is evaluated even when there is
    no host, under any C(--limit) or C(--tags), and before any host's name is printed.
  - Internal to Sprayguard's playbooks.
"""

EXAMPLES = """
- name: Check the inventory
  hosts: "{{ lookup('sprayguard.core.checked_hosts') }}"
"""

RETURN = """
_raw:
  description: The pattern C(all).
  type: list
  elements: str
"""

from typing import Any

from ansible import context
from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils._inventory import options
from ansible_collections.sprayguard.core.plugins.plugin_utils._inventory.rules import judge
from ansible_collections.sprayguard.core.plugins.plugin_utils._inventory.scan import scan
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import printable


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: dict[str, Any], **kwargs: Any) -> list[str]:
        if any(context.CLIARGS.get(mode) for mode in ("syntax", "listtasks", "listtags")):
            return ["all"]  # these run nothing, name no host and need no inventory
        verdict = judge(scan(variables["ansible_inventory_sources"], variables["groups"], self._loader))
        for warning in verdict.warnings:
            Display().warning(printable(warning), formatted=True)
        if refusals := [*verdict.refusals, *options.refusals(context.CLIARGS)]:
            raise AnsibleLookupError("\n".join(map(printable, refusals)))
        return ["all"]
