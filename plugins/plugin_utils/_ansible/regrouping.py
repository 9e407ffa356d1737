"""Changes which hosts a group has, and in which order. Only a strategy runs where the inventory is kept."""

from __future__ import annotations

from typing import Any

from ansible.plugins.strategy.linear import StrategyModule as Linear
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope

VARIABLE = "sprayguard_groups"
_usual: dict[Any, tuple[Any, Any]] = {}  # the hosts and the children of each group that is changed


def _fill(group: Any, hosts: Any, children: Any) -> None:
    group.hosts, group.child_groups, group._hosts = hosts, children, None
    group.clear_hosts_cache()


class Regrouping(Linear):
    def run(self, iterator: Any, play_context: Any) -> Any:
        play, inventory = iterator._play, self._inventory
        while _usual:
            group, content = _usual.popitem()
            _fill(group, *content)
        variables = self._variable_manager.get_vars(play=play, host=inventory.get_hosts(play.hosts)[0])
        wanted, everyone = Scope(self._loader, variables).get(VARIABLE, {}), inventory.groups["all"]
        if wanted:  # `all` has most hosts only through its children
            _usual[everyone] = everyone.hosts, everyone.child_groups
            _fill(everyone, list(everyone.get_hosts()), everyone.child_groups)
        for name, hosts in wanted.items():
            if group := inventory.groups.get(name):
                _usual[group] = group.hosts, group.child_groups
                _fill(group, list(map(inventory.get_host, hosts)), [])
        inventory.reconcile_inventory()
        return super().run(iterator, play_context)
