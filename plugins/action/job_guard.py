"""See modules/job_guard.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.guards import require_hosts


class ActionModule(JobAction):
    def act(self) -> dict[str, Any]:
        require_hosts(self.job, self.cluster, set(self.variables["ansible_play_hosts"]))
        return {}
