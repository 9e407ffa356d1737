"""See modules/hardening_os_step.py."""

from __future__ import annotations

import contextlib
import time
from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._baseline import sshd
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

RETRY_SECONDS = 10


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"step", "seconds", "sysctls"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        if self.args["step"] == "prove":
            return self._prove()
        return self._undo() if self.args["step"] == "undo" else self._on_node()

    def _on_node(self) -> dict[str, Any]:
        return self.module("hardening_os_step", {**self.args, "layout": asdict(self.layout)}, self.patience + 120)

    def _session(self) -> str:
        return sshd.session(self.shell(sshd.SESSION))

    def _prove(self) -> dict[str, Any]:
        try:
            before = self._session()
            self._connection.reset()
            after = self._session()
        except RefusalError as error:
            raise RefusalError(f"A new login to {self.name}, with sudo, failed: {error}.") from None
        if not after or after == before:
            raise RefusalError(f"Ansible got no new SSH session as root on {self.name}, so none is proven.")
        return {}

    def _undo(self) -> dict[str, Any]:
        """A host that lets nobody in waits for its timer."""
        deadline = time.monotonic() + int(self.args["seconds"]) + 3 * RETRY_SECONDS
        while True:
            try:
                self._session()
                self._on_node()
                self._prove()
            except (RefusalError, AnsibleError) as error:
                if time.monotonic() > deadline:
                    remedy = "On its console, see `journalctl -u sprayguard-os-undo`."
                    return {"outcome": f"It should have put its old files back, but still fails: {error} {remedy}"}
            else:
                return {"changed": True, "outcome": "Its old files are back, and a new login works."}
            with contextlib.suppress(AnsibleError):
                self._connection.reset()
            time.sleep(RETRY_SECONDS)
