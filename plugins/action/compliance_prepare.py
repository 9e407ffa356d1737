"""Checks the waivers and attestations, and gets the scanner for a node. See modules/compliance_prepare.py."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible import constants
from ansible.errors import AnsibleActionFail
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import attestations, release, waivers
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.visit import Visit
from ansible_collections.sprayguard.core.plugins.plugin_utils._downloads import DownloadError
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(Visit):
    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        task_vars = task_vars or {}
        options = self._task.args
        try:
            own = waivers.for_host(
                options["waivers"] or [], task_vars["inventory_hostname"], task_vars["groups"]["all"]
            )
            attestations.read(str(options.get("attestations") or ""))
        except waivers.WaiverError as error:
            raise AnsibleActionFail(f"{error}. Nothing was scanned.") from None
        except RefusalError as error:
            raise AnsibleActionFail(str(error)) from None
        return {**super().run(tmp, task_vars), "waivers": own, "wants_proxy": options["wants_proxy"]}

    def visit(self) -> dict[str, Any]:
        with self.deadline(self.patience):
            answer = self._low_level_execute_command("uname -m", sudoable=False)
        if answer["rc"] or not answer["stdout"].split():
            return {"error": f"`uname -m` ended with status {answer['rc']}"}
        url, checksum, binary = (str(self._task.args[name] or "") for name in ("url", "checksum", "binary"))
        machine = answer["stdout"].split()[-1]
        if not machine.replace("_", "").isalnum():
            return {"error": "`uname -m` did not name a machine"}
        try:
            # Ansible removes this folder when the run ends.
            return {"scanner": release.obtain(Path(constants.DEFAULT_LOCAL_TMP), machine, url, checksum, binary)}
        except DownloadError as error:
            return {"error": str(error)}
