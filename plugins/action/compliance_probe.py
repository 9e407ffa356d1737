"""Runs a probe, and keeps the node in the play if it cannot. See modules/compliance_probe.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.visit import Visit


class ActionModule(Visit):
    def visit(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        return dict(self._execute_module("sprayguard.core.compliance_probe", self._task.args, task_vars=task_vars))
