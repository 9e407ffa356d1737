"""See modules/backup_fetch.py."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import (
    LONGEST_STEP,
    HostAction,
    last_line,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import parts
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.transfer import (
    local_spool,
    new_secret,
    remote_folder,
    remote_spool,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"part", "secret"})

    def act(self) -> dict[str, Any]:
        part = self.args["part"]
        # A backup of a cluster in trouble is the most needed one, so backup_write judges what is missing.
        try:
            options = self._options(part)
            if self._task.check_mode:
                return {
                    "found": self.module("backup_pack", {**options, "spool": f"{remote_folder(self)}/spool"})["found"]
                }
            with remote_spool(self) as spool:
                packed = self.module("backup_pack", {**options, "spool": spool})
                local = local_spool(self.name, part)
                with self.deadline(LONGEST_STEP):
                    self._connection.fetch_file(spool, str(local))
            if local.stat().st_size != packed["size"]:
                raise RefusalError(f"only a part of it reached {local.parent}")
        except (RefusalError, AnsibleError, OSError) as error:
            return {"error": last_line(str(error))}
        return {"found": packed["found"]}

    def _options(self, part: str) -> dict[str, Any]:
        layout = self.layout
        options = {"layout": asdict(layout), "host": self.name, "secret": self.args.get("secret") or new_secret()}
        if part == "files":
            return {**options, "roots": parts.roots(layout), "skipped": parts.skipped(layout)}
        return {**options, "etcd": kinds.member(layout).access, "events": part == "events"}
