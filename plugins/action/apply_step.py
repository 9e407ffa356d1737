"""See modules/apply_step.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET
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
        # The kubelet's unit holds the filter that could cut it off from its pods. With no file, any may have changed.
        paths = [file["path"] for file in work["files"]]
        options["watch_pods"] = not paths or self.layout.unit(KUBELET) in paths
        result = self.module("rollout", {**options, "name": part, "files": work["files"], "restart": work["stale"]})
        return {"changed": result["changed"], "restart": result["restart"]}
