"""Moving a member from root to the user etcd, and back if it does not come up."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Callable

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.kinds import NativeEtcd
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import differs, write_file
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist


@dataclass
class OwnUser:
    member: NativeEtcd
    script: str  # prepares each start
    timeout: int

    @property
    def files(self) -> dict[str, bytes]:
        return {path: text.encode() for path, text in self.member.drop_in.files(self.script).items()}

    def is_due(self, user_id: int) -> bool:
        is_stale = any(differs(path, content, 0o644) for path, content in self.files.items())
        return is_stale or self.member.host.unit_user(self.member.unit) != user_id

    def switch(self, label: Callable[[str], object]) -> None:
        """`label` gives a new file its SELinux context."""
        unit, drop_in = self.member.unit, self.member.drop_in
        if fault := self._fault(restart=False):
            raise NodeError(
                f"{unit} was left as it is, since a restart could cost its quorum: {fault}. "
                "Bring every member back, then run this playbook again."
            )
        os.makedirs(drop_in.folder, mode=0o755, exist_ok=True)
        for path, content in self.files.items():
            write_file(path, content, 0o644)
            label(path)
        if fault := self._fault(restart=True):
            os.unlink(drop_in.path)
            again = self._fault(restart=True)
            outcome = f"As root it is unhealthy too: {again}." if again else "It runs as root again."
            raise NodeError(
                f"{unit} did not come up as the user etcd: {fault}. {outcome} "
                f"See `{self.member.log_command}`, and check that this user can reach the data folder, "
                "or set hardening_nodes_etcd_unprivileged: false."
            )

    def _fault(self, restart: bool) -> str:
        try:
            if restart:
                self.member.host.restart_unit(self.member.unit)
            persist(self.member.require_all_healthy, self.timeout)
        except NodeError as error:
            return str(error)
        return ""
