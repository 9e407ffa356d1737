"""See modules/apply_step.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"part"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        part, found = self.args["part"], self.variables["_plan_host"]["found"]
        options = {**self.node_options, **self.value("_rendered_rollout"), "timeout": int(self.value("apply_timeout"))}
        if part == "proxy":
            return self.module("apply_step", {**options, "part": part, "proxy": found["proxy"]}, 24 * 3600)
        work = found["work"][part]
        result = self.module("rollout", {**options, "name": part, "files": work["files"], "restart": work["stale"]})
        return {"changed": result["changed"], "restart": result["restart"]}
