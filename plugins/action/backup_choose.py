"""See modules/backup_choose.py."""

from __future__ import annotations

import os
import time
from dataclasses import asdict
from typing import Any

from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import SUFFIX
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import is_content
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import shelf
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(Action):
    _VALID_ARGS = frozenset({"only_list"})

    def act(self) -> dict[str, Any]:
        if self.args.get("only_list"):
            return dict(wrap_var(self._list()))
        return {"path": wrap_var(self._choose()), "_ansible_no_log": True}  # a key may stand in the place of a path

    @property
    def _only_on_nodes(self) -> str:
        if self.settings["backup_remote"] or not self.settings["backup_schedule"]:
            return ""
        folder = self.cluster.layout(self.cluster.control_planes[0], self.settings, ["backup_node_dir"]).backup_node_dir
        return f"With no backup_remote, the scheduled backups lie only in {folder}/backups on the control planes."

    def _list(self) -> dict[str, Any]:
        found = shelf.Shelf.of(self.settings).backups()
        self.tell(*(shelf.table(found, time.time()) if found else ["There is no backup."]))
        self.warn(*filter(None, [self._only_on_nodes]))
        return {"backups": list(map(asdict, found))}

    def _choose(self) -> str:
        wanted = str(self.value("restore_from") or "").strip()
        name = wanted.rpartition("/")[2].rpartition(":")[2]
        is_name = wanted == name or (":" in wanted.partition("/")[0] and name.endswith(SUFFIX))
        if not wanted or os.path.isfile(wanted) or is_content(wanted) or not is_name:
            return wanted
        if name.lower() == shelf.LATEST and self._only_on_nodes:
            raise RefusalError(f"{self._only_on_nodes} Copy the newest here, and name that file. Nothing was changed.")
        try:
            found = shelf.Shelf.of(self.settings)
            stored = shelf.choose(found.backups(), name, self.cluster.name)
            self.tell(f"Taking {stored.name} from {'backup_remote' if stored.is_remote else found.folder}")
            return str(found.fetch(stored))
        except RefusalError as error:
            raise RefusalError(f"{error} Nothing was changed.") from None
