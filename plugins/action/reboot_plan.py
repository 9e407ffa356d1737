"""See modules/reboot_plan.py."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import surveys
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._reboot import plan


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"answers", "nodes"})

    def act(self) -> dict[str, Any]:
        hosts = surveys(self.args["answers"])
        if "nodes" not in self.args:
            return {"servers": plan.servers(self.cluster, hosts)}
        in_run, only_needed = self.variables["ansible_play_hosts_all"], boolean(self.value("reboot_only_needed"))
        return self.announce(plan.plan(self.cluster, hosts, in_run, self.args["nodes"], only_needed, self.serial))
