"""Ends Mitogen's interpreters. Unlike `meta: reset_connection`, this reaches a delegate."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase


class ActionModule(ActionBase):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        result: dict[str, Any] = super().run(tmp, task_vars)
        if any(base.__module__.startswith("ansible_mitogen") for base in type(self._connection).__mro__):
            try:
                self._connection.reset()
            except AnsibleError as error:
                # The scan reports a host that is down, and keeps the files of an interpreter that lives on.
                result["msg"] = f"The connection was not reset: {error}"
        return result
