"""See modules/harden_stages.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._harden.plan import plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"restarts", "serial"})

    def act(self) -> dict[str, Any]:
        result = self.announce(plan(self.cluster, self.args["restarts"], self.serial))
        return {**result, "changed": False}  # each node has said that for itself
