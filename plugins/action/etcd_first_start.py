"""See modules/etcd_first_start.py."""

from __future__ import annotations

from pathlib import PurePosixPath
from shlex import quote
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.drop_in import DropIn
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

# Kubespray adds no user on these.
READ_ONLY_SYSTEMS = "flatcar|coreos|clear-linux"


def script(drop_in: DropIn, text: str, data_dir: str, bin_dir: str, root: str) -> str:
    above = {*PurePosixPath(data_dir).parents, PurePosixPath(bin_dir), *PurePosixPath(bin_dir).parents}
    folders = " ".join(sorted(quote(str(path)) for path in above if path.is_relative_to(root)))
    conditions = [
        f"[ ! -e {quote(drop_in.service)} ]",
        f"! grep -Eqis '{READ_ONLY_SYSTEMS}' {quote(root)}/etc/os-release",
        f'[ -z "$(find -H {folders} -maxdepth 0 ! -perm -001 2>/dev/null)" ]',
    ]
    writes = [f"printf %s {quote(content)} >{quote(path)}" for path, content in drop_in.files(text).items()]
    steps = ["umask 022", f"mkdir -p {quote(drop_in.folder)}", *writes, "echo @written"]
    return f"if {' && '.join(conditions)}; then {' && '.join(steps)}; fi"


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"script", "data_dir", "bin_dir", "root"})

    def act(self) -> dict[str, Any]:
        if self._task.check_mode:
            return {}
        text, data_dir, bin_dir, root = (self.args[name] for name in ("script", "data_dir", "bin_dir", "root"))
        try:
            return {"changed": "@written" in self.shell(script(DropIn(root, "etcd"), text, data_dir, bin_dir, root))}
        except RefusalError as error:  # Kubespray will say what is wrong with this host.
            return {"skipped": True, "msg": str(error)}
