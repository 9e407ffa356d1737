"""See modules/node_turn.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"step", "nodes", "boot", "before", "allow_outage", "other_servers", "timeout"})

    def act(self) -> dict[str, Any]:
        return self.module("node_turn", {**self.node_options, **self.args})
