"""Lets an action that runs once see another host's variables, as a task on that host would."""

from __future__ import annotations

from typing import Any

from ansible.template import Templar


def inventory_variables(task: Any, host: str) -> dict[str, Any]:
    """The variables that a host has without any play or role, not yet rendered."""
    manager = task.get_variable_manager()
    return dict(manager.get_vars(host=manager._inventory.get_host(host), include_hostvars=False))


class HostView:
    """Unlike `hostvars`, this includes the defaults of the play's roles, such as Kubespray's paths."""

    def __init__(self, task: Any, host: str) -> None:
        manager = task.get_variable_manager()
        self.raw: dict[str, Any] = manager.get_vars(
            play=task.get_play(), host=manager._inventory.get_host(host), task=task
        )
        self.templar = Templar(loader=task.get_loader(), variables=self.raw)

    def __getitem__(self, name: str) -> Any:
        return self.templar.template("{{ " + name + " }}")

    def get(self, name: str, default: Any) -> Any:
        return self[name] if name in self.raw else default

    def item(self, name: str, key: str) -> str:
        """One entry of a mapping, or "". The others may need facts that have not been gathered yet."""
        mapping = self.raw.get(name) or {}
        if isinstance(mapping, str):
            mapping = self.templar.template(mapping, fail_on_undefined=False)
        return str(self.templar.template(mapping.get(key, ""))) if isinstance(mapping, dict) else ""
