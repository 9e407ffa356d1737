"""Gives modules/restore_step.py its arguments, and the part of the backup that the step needs."""

from __future__ import annotations

import tarfile
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import LONGEST_STEP
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import HostView
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, archive, parts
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
            **{name: plan[name] for name in ("backup", "attempt", "bump")},
            **(self._new_seats() if plan["is_rebuild"] else self._old_seats()),
            "step": step,
            "host": self.name,
            "secret": secret,
            "timeout": self.host["restore_timeout"],
        }
        files = plan["files"][self.name] if plan["is_rebuild"] else [host_files.prefix(self.name)]
        wanted = {"prepare": ["etcd"], "place": files}.get(step)
        if wanted is None:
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

    def _old_seats(self) -> dict[str, Any]:
        return {"entry": self.plan["hosts"][self.name], "cluster": self.plan["cluster"], "events": self.plan["events"]}

    def _new_seats(self) -> dict[str, Any]:
        """Those that Kubespray will give the members. It knows their addresses only once it has their facts."""
        layout, bump = self.layout, self.plan["events_bump"]
        variable = "_restore_pod_seat" if self.cluster.has_etcd_in_pods else "_restore_seat"
        members = self.plan["members"] if self.args["step"] == "prepare" else []
        seats = {name: HostView(self._task, name)[variable] for name in members}
        entry = {**parts.settings(layout), "roots": parts.roots(layout), "skipped": parts.skipped(layout)}
        entry |= {f"{prefix}_{key}": "" for prefix in ("etcd", "etcd_events") for key in ("name", "peer_url")}

        def cluster(prefix: str) -> str:
            return ",".join(f"{seat[prefix + '_name']}={seat[prefix + '_peer_url']}" for seat in seats.values())

        events = {"cluster": cluster("etcd_events"), "bump": bump} if bump else None
        return {"entry": entry | seats.get(self.name, {}), "cluster": cluster("etcd"), "events": events}
