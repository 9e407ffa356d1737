"""See modules/recovery_plan.py."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import STAMP
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import MAIN
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery import plan, rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery.hosts import Seen
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"surveys"})

    def act(self) -> dict[str, Any]:
        now = plan.Situation(self.cluster, [Seen(**result["seen"]) for result in self.args["surveys"]], self._loss())
        made = plan.plan(now, time.strftime(STAMP, time.gmtime()))
        made.details["snapshot"] = self._snapshot() if now.loss.has_snapshot and MAIN in now.without_quorum else ""
        return self.announce(made)

    def _loss(self) -> plan.Loss:
        if self.job.name == "restore":
            return plan.Loss([], [], is_total=True)
        if self.job.name == "recover_control_plane":
            groups = (self.cluster.members(name) for name in ("broken_kube_control_plane", "broken_etcd"))
            return plan.Loss(next(groups), next(groups), True, bool(self.settings.get("etcd_snapshot", "")))
        given = self.value("node | default('')") or ""
        listed = given if isinstance(given, list) else str(given).split(",")
        if not (names := [name for name in (str(name).strip() for name in listed) if name]):
            raise RefusalError("Name the lost host with -e node=NAME. Nothing was changed.")
        return plan.Loss(names, names)

    def _snapshot(self) -> str:
        try:
            path = Path(self._find_needle("files", self.settings["etcd_snapshot"]))
            rules.check_snapshot(Path(self._loader.get_real_file(str(path))))
        except (AnsibleError, OSError):
            raise RefusalError("etcd_snapshot names no file that can be read. Nothing was changed.") from None
        return str(path)
