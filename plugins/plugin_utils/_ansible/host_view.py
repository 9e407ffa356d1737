"""Lets an action that runs once see another host's variables, as a task on that host would."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope


def inventory_variables(task: Any, host: str) -> dict[str, Any]:
    """The variables that a host has without any play or role, not yet rendered."""
    manager = task.get_variable_manager()
    return dict(manager.get_vars(host=manager._inventory.get_host(host), include_hostvars=False))


def operators_variables(task: Any, host: str) -> dict[str, Any]:
    """The same without facts, and without anything that a task has set: what the inventory and -e say."""
    manager = object.__new__(type(real := task.get_variable_manager()))
    vars(manager).update(vars(real), _fact_cache={}, _nonpersistent_fact_cache={}, _vars_cache={})
    return dict(manager.get_vars(host=manager._inventory.get_host(host), include_hostvars=False))


def host_addresses(task: Any) -> dict[str, str]:
    """Each address that the list of hosts gives to one host alone, with that host's name."""
    owners: dict[str, set[str]] = {}
    for host in task.get_variable_manager()._inventory.hosts.values():
        for name in ("ansible_host", "ip", "access_ip", "ip6", "access_ip6"):
            owners.setdefault(str(host.vars.get(name)), set()).add(host.name)
    return {address: min(names) for address, names in owners.items() if len(names) == 1}


def extra_variables(task: Any) -> Mapping[str, Any]:
    """Those that were passed with -e."""
    return dict(task.get_variable_manager().extra_vars)


class HostView(Scope):
    """Unlike `hostvars`, this includes the defaults of the play's roles, such as Kubespray's paths."""

    def __init__(self, task: Any, host: str) -> None:
        manager = task.get_variable_manager()
        variables = manager.get_vars(play=task.get_play(), host=manager._inventory.get_host(host), task=task)
        super().__init__(task.get_loader(), variables)

    def item(self, name: str, key: str) -> str:
        """One entry of a mapping, or "". The others may need facts that have not been gathered yet."""
        mapping = self.raw.get(name) or {}
        if isinstance(mapping, str):
            mapping = self.templar.template(mapping, fail_on_undefined=False)
        return str(self.templar.template(mapping.get(key, ""))) if isinstance(mapping, dict) else ""
