"""See modules/backup_timers.py."""

from __future__ import annotations

import json
import time
from dataclasses import asdict
from shlex import quote
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import DRILL, VERSION, Order
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction, SilenceError
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import destination, timetable
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"step"})

    def act(self) -> dict[str, Any]:
        step, removed = self.args["step"], self.value("sprayguard_removed_nodes | default([])")
        cluster = self.cluster.without(removed)
        order = timetable.order(cluster, self.settings) if step != "remove" and self.name in cluster.core else None
        try:
            if step == "check":
                return self._check(order)
            if step == "note_drill":
                return self._note_drill()
            machine = self.shell("uname -m", as_root=False).strip()
            if order:
                return self._install(order, machine, look_only=step == "look")
            return self.module("backup_timers", {"layout": asdict(self.layout)}, 600)
        except (SilenceError, AnsibleConnectionFailure):
            if order:
                self.warn(
                    f"{self.name} does not answer, so its backup timer stays as it was. Run backup.yml when it is back."
                )
            return {}

    def _check(self, order: Order | None) -> dict[str, Any]:
        """By the shell, as the host may have no Python yet."""
        if order and "@refused" in self.shell(
            f"systemd-analyze calendar -- {quote(order.calendar)} | grep -q 'Next elapse: [A-Z]' || echo @refused"
        ):
            raise RefusalError(f"{self.name}: {Order.NO_TIME.format(order.calendar)} Nothing was changed.")
        return {}

    def _note_drill(self) -> dict[str, Any]:
        folder = self.cluster.layout(self.name, self.host, ["backup_node_dir"]).backup_node_dir
        note = json.dumps({"version": VERSION, "time": int(time.time())})
        if not self._task.check_mode:
            try:
                self.shell(f"cd {quote(folder)} && echo {quote(note)} >.{DRILL} && mv .{DRILL} {DRILL}")
            except RefusalError as error:
                self.warn(f"The metrics of {self.name} will not show this drill: {error}.")
        return {}

    def _install(self, order: Order, machine: str, *, look_only: bool) -> dict[str, Any]:
        settings = timetable.settings(order, self.layout, self.host, destination.environment(self.settings))
        downloads = {}
        for name in timetable.programs(settings):
            url, checksum = destination.download_of(name, self.host, machine)
            dest = f"{self.host['local_release_dir']}/sprayguard-{name}-{checksum[:12]}"
            downloads[name] = {
                "url": url,
                "checksum": f"sha256:{checksum}",
                "dest": dest,
                "owner": "root",
                "mode": "0755",
            }
        options = {
            "layout": asdict(self.layout),
            "settings": {**asdict(settings), "environment": {}},
            "secrets": json.dumps(settings.environment),
            "releases": {name: [download["checksum"], download["dest"]] for name, download in downloads.items()},
            "look_only": look_only,
        }
        result = self.module("backup_timers", options, 900)
        if look_only:
            return {**result, "downloads": downloads, "_ansible_no_log": True}  # a mirror's URL may hold a password
        self.warn(*(f"{self.name}: {text}" for text in result.pop("notes")))
        return result
