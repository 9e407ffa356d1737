"""Gives modules/restore_step.py its arguments, and the part of the backup that the step needs."""

from __future__ import annotations

import tarfile
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import LONGEST_STEP
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, archive
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.transfer import (
    local_spool,
    new_secret,
    remote_spool,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"step"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        step, plan, secret = self.args["step"], self.plan, new_secret()
        options = {
            **self.node_options,
            **{name: plan[name] for name in ("backup", "attempt", "cluster", "bump", "events")},
            "step": step,
            "host": self.name,
            "entry": plan["hosts"][self.name],
            "secret": secret,
            "timeout": self.host["restore_timeout"],
        }
        wanted = {"prepare": "etcd", "place": host_files.prefix(self.name)}.get(step)
        if not wanted:
            return self.module("restore_step", options)
        local = local_spool(self.name, step)
        try:
            archive.extract(
                Path(plan["path"]), age.identities(Path(plan["identity"]), self._loader), wanted, local, secret
            )
            with remote_spool(self) as spool:
                with self.deadline(LONGEST_STEP):
                    self._connection.put_file(str(local), spool)
                return self.module("restore_step", {**options, "spool": spool})
        except (OSError, NodeError, tarfile.TarError) as error:
            raise RefusalError(f"Cannot write {local}: {error}. Make room there, and run this again.") from None
        finally:
            local.unlink(missing_ok=True)
