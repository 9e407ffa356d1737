"""Changes the order of a group's hosts for the rest of a run. Only a strategy runs where the inventory is kept."""

from __future__ import annotations

from typing import Any

from ansible.plugins.strategy.linear import StrategyModule as Linear
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope

VARIABLE = "sprayguard_group_order"


class Reordering(Linear):
    def run(self, iterator: Any, play_context: Any) -> Any:
        play, inventory = iterator._play, self._inventory
        for host in inventory.get_hosts(play.hosts)[:1]:
            variables = Scope(self._loader, self._variable_manager.get_vars(play=play, host=host))
            for name, hosts in variables[VARIABLE].items():
                group = inventory.groups[name]
                # A group's own hosts come before those of its children.
                group.hosts, group._hosts = list(map(inventory.get_host, hosts)), None
                group.clear_hosts_cache()
            inventory.reconcile_inventory()
        return super().run(iterator, play_context)
