"""See modules/restore_plan.py."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, archive, restore_rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import require_answers, surveys
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(Action):
    def act(self) -> dict[str, Any]:
        if not self.value("restore_from"):
            raise RefusalError("Name the backup with -e restore_from=FILE. Nothing was changed.")
        path, key = (Path(self.value(name)).expanduser().absolute() for name in ("restore_from", "restore_identity"))
        everyone, core = surveys(self.variables["_restore_surveys"]["results"]), self.value("_layout_core_hosts")
        hosts = [host for host in everyone if host.name in core]
        require_answers(hosts)
        try:
            manifest = archive.check(path, age.identities(key, self._loader))
            if refusals := restore_rules.refusals(manifest, hosts, [host for host in everyone if host not in hosts]):
                raise RefusalError(" ".join(refusals))
        except RefusalError as error:
            raise RefusalError(f"{error} Nothing was changed.") from None
        plan = restore_rules.plan(manifest, hosts, time.time(), time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()))
        self._show(manifest, plan)
        confirmation = f"-e restore_confirm={manifest['id']}"
        if self._task.check_mode:
            self.tell(f"To do this, run it again without --check, and with {confirmation}")
        elif str(self.value("restore_confirm")).strip().upper() != manifest["id"]:
            raise RefusalError(
                f"This undoes every change since the backup. Nothing was changed. To go on, add {confirmation}"
            )
        return {"changed": self._task.check_mode, **plan, "path": str(path), "identity": str(key)}

    def _show(self, manifest: dict[str, Any], plan: dict[str, Any]) -> None:
        snapshot, names = manifest["snapshot"], ", ".join(plan["hosts"])
        versions = ", ".join(manifest["kube_versions"])
        steps = [f"install Kubespray's programs on {', '.join(plan['install'])}"] if plan["install"] else []
        steps += [
            f"stop etcd and the control plane on {names}",
            f"move their data and configuration aside, as before-restore-{plan['attempt']}",
            "put the backup in their place",
        ]
        self.tell(
            "Backup {id} ({reason}) of {cluster_name}, {identity[ca]}:".format(**manifest),
            f"  Kubernetes {versions}, etcd {snapshot['version']}, revision {snapshot['revision']}",
            "It is in place already. What is left:" if plan["is_placed"] else "The restore will:",
            *(f"  {step}" for step in [*([] if plan["is_placed"] else steps), "start them, and restart every kubelet"]),
        )
        self.warn(*(f"The backup is incomplete. {problem}" for problem in manifest["problems"]))
        if absent := [name for name in manifest["hosts"] if name not in plan["hosts"]]:
            self.warn(f"The inventory lacks {', '.join(absent)}. Keep it switched off or reset: it has the old data.")
