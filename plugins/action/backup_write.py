"""See modules/backup_write.py."""

from __future__ import annotations

import os
import tarfile
import time
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels, manifest
from ansible_collections.sprayguard.core.plugins.module_utils._backup.retention import Policy
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, archive, destination, parts
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.folder import damaged_labels, expired
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.transfer import local_spool, new_secret
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import surveys
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import key_cache
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"settings_only", "secret", "surveys", "snapshots", "events", "files"})

    def act(self) -> dict[str, Any]:
        folder, keep = Path(self.value("backup_dir")).expanduser().absolute(), int(self.value("backup_keep"))
        if keep < 0:
            raise RefusalError("backup_keep is negative. Set it to the number of backups to keep, or to 0 for all.")
        reason, keys = self.job.snapshot or "backup", age.recipients(self.value("backup_recipients"))
        may_store_own = reason != "backup" and boolean(self.value("key_guard_store_keys | default(true)"))
        if not keys and not may_store_own:
            raise RefusalError(
                "backup_recipients is empty, so the backup would have no key. Make one with `age-keygen -o FILE`, keep "
                "that file away from the cluster, and put its public key, or an SSH public key, in backup_recipients."
            )
        existing = next(path for path in (folder, *folder.parents) if path.exists())
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise RefusalError(f"Cannot write to {existing}. Set backup_dir to a folder of yours.")
        if self.args["settings_only"]:
            return {"secret": new_secret(), "_ansible_no_log": True}
        content = self._manifest(reason)
        while (path := folder / manifest.file_name(content)).exists():
            time.sleep(0.5)
            content = self._manifest(reason)
        old = expired(folder, content, keep)
        if not self._task.check_mode:
            self._write(path, content, keys or self._own_key(), old)
        self._report(path, content, old)
        self.warn(*damaged_labels(folder))
        if reason == "backup" and not self._task.check_mode:
            self._upload(path, content, keep)
        return {"changed": True, "path": str(path), "id": content["id"], "removed": list(map(str, old))}

    def _upload(self, path: Path, content: dict[str, Any], keep: int) -> None:
        """The nodes may have a way to the remote that the controller lacks, so with a schedule this only warns."""
        try:
            if not (remote := destination.from_controller(self.settings)):
                return
            remote.upload(str(path))
        except (NodeError, RefusalError) as error:
            text = f"The backup is in {path.parent}, but not at backup_remote: {str(error).rstrip('.')}."
            if not self.settings["backup_schedule"]:
                raise RefusalError(f"{text} Mend that, and run this again.") from None
            self.warn(text)
            return
        self.tell("Uploaded it to backup_remote, and read it back")
        try:
            for name in remote.prune(content, Policy(keep), constants.DEFAULT_LOCAL_TMP):
                self.tell(f"Removed {name} from backup_remote")
        except NodeError as error:
            self.tell(f"Old backups stay at backup_remote: {error}")

    def _manifest(self, reason: str) -> dict[str, Any]:
        (snapshot, causes), (events, event_causes) = (_first_found(self.args[name]) for name in ("snapshots", "events"))
        if not snapshot:
            way_out = "" if reason == "backup" else " To go on without one, pass -e backup_first=false."
            raise RefusalError(f"No etcd member gave a snapshot ({causes}). Mend that, and run this again.{way_out}")
        packed = {result["item"]: result.get("found", result) for result in self.args["files"]}
        hosts = {
            host.name: {"error": host.fault}
            if host.fault
            else {**packed[host.name], **host.settings, "identity": parts.identity(host)}
            for host in surveys(self.args["surveys"])
        }
        try:
            content = {**manifest.build(self.cluster.name, reason, hosts), "snapshot": snapshot}
        except NodeError as error:
            raise RefusalError(str(error)) from None
        if events:
            content["events"] = events
        elif event_causes:
            content["problems"].append(f"The events are not in it: {event_causes}")
        return content

    def _own_key(self) -> list[Any]:
        path = Path(self.cluster.own_backup_key)
        try:
            key_cache.store(path, str(age.new_identity()), replace=False)
        except OSError as error:
            raise RefusalError(f"Cannot write {path}: {error.strerror}. Set backup_recipients.") from None
        self.warn(f"backup_recipients is empty, so only {path} opens this snapshot. Keep a copy of that file.")
        return [identity.to_public() for identity in age.identities(path)]

    def _write(self, path: Path, content: dict[str, Any], keys: list[Any], old: list[Path]) -> None:
        spools = [local_spool(content[part]["member"], part) for part in ("snapshot", "events") if part in content]
        spools += [local_spool(name, "files") for name in content["hosts"]]
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            archive.write(path, content, spools, self.args["secret"], keys)
            labels.write(str(path), content)
            for backup in map(str, old):
                os.unlink(backup)
                os.unlink(labels.beside(backup))
        except (OSError, NodeError, tarfile.TarError) as error:
            raise RefusalError(f"Cannot write {path}: {error}. Make room there, or set backup_dir.") from None
        finally:
            for spool in spools:
                spool.unlink(missing_ok=True)

    def _report(self, path: Path, content: dict[str, Any], old: list[Path]) -> None:
        write, remove = ("Would write", "Would remove") if self._task.check_mode else ("Wrote and read back", "Removed")
        snapshots = {
            "etcd": content["snapshot"],
            **({"events' etcd": content["events"]} if "events" in content else {}),
        }
        self.tell(
            f"{write} {path}",
            *(
                f"  {name} {s['version']} from {s['member']}, {s['size'] / 2**20:.1f} MB"
                for name, s in snapshots.items()
            ),
            f"  the files of {', '.join(content['hosts'])}",
            *(f"{remove} {backup}" for backup in old),
        )
        self.warn(*(f"The backup is incomplete. {problem}" for problem in content["problems"]))


def _first_found(tried: list[dict[str, Any]]) -> tuple[dict[str, Any], str]:
    """The snapshot that a member gave, or else what each said."""
    causes = "; ".join(f"{result['item']}: {result.get('error', 'it did not answer')}" for result in tried)
    return next((result["found"] for result in tried if "found" in result), {}), causes
