"""Gives modules/recovery_step.py its arguments. A host that may have no Python yet gets a shell script instead."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import LONGEST_STEP
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.transfer import remote_spool
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery import hosts


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"step"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        step, plan = self.args["step"], self.plan
        if step in ("note", "finish"):
            layout = self.layout
            self.shell(hosts.noting(layout, plan["joining"][self.name]) if step == "note" else hosts.unnoting(layout))
            return {"changed": True}
        balancer = self.host.item("loadbalancer_apiserver", "address")
        options = {
            **self.node_options,
            **{name: plan[name] for name in ("attempt", "leaving", "nodes")},
            "step": step,
            "parts": plan["without_quorum"] if step == "quorum" else plan["joining"].get(self.name, []),
            "addresses": [*plan["addresses"], balancer, self.host.get("kube_vip_address", "") or ""],
            "timeout": self.host["replace_control_plane_timeout"],
        }
        if step == "flags":
            options |= self.host["_replace_control_plane_flags"]
        if step != "quorum" or not plan["snapshot"]:
            return self.module("recovery_step", options, LONGEST_STEP)
        with remote_spool(self) as spool, self.deadline(LONGEST_STEP):
            self._connection.put_file(self._loader.get_real_file(plan["snapshot"]), spool)
            return self.module("recovery_step", {**options, "snapshot": spool})
