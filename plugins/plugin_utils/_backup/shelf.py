"""The backups that the controller can reach: those in `backup_dir`, and those at `backup_remote`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ansible import constants
from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels, manifest
from ansible_collections.sprayguard.core.plugins.module_utils._backup.remote import Remote
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import destination
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

LATEST = "latest"


@dataclass(frozen=True)
class Stored:
    name: str
    label: labels.Label
    is_remote: bool


@dataclass(frozen=True)
class Shelf:
    folder: Path
    remote: Remote | None

    @classmethod
    def of(cls, variables: Scope) -> Shelf:
        return cls(Path(variables["backup_dir"]).expanduser().absolute(), destination.from_controller(variables))

    def backups(self) -> list[Stored]:
        """The newest first, and of two copies the remote one."""
        try:
            far = self.remote.backups(constants.DEFAULT_LOCAL_TMP) if self.remote else {}
        except NodeError as error:
            raise RefusalError(
                f"backup_remote cannot be listed from the controller ({error}). Mend that, or pass -e backup_remote= "
                "to go without it."
            ) from None
        found = [Stored(name, label, True) for name, label in far.items()]
        found += [Stored(name, label, False) for name, label in labels.present(str(self.folder)).items()]
        return sorted(found, key=lambda item: item.label["id"], reverse=True)

    def fetch(self, stored: Stored) -> Path:
        """A download goes into the folder that Ansible removes when the run ends."""
        if not (stored.is_remote and self.remote):
            return self.folder / stored.name
        path = Path(constants.DEFAULT_LOCAL_TMP, stored.name)
        try:
            self.remote.download(stored.name, str(path))
        except NodeError as error:
            raise RefusalError(f"{stored.name} cannot be fetched from backup_remote ({error}). Try again.") from None
        if sha256(path) != stored.label["sha256"]:
            raise RefusalError(f"{stored.name} at backup_remote fails its label's checksum. Name an older backup.")
        return path


def choose(backups: Sequence[Stored], wanted: str, cluster_name: str) -> Stored:
    """`wanted` is `latest`, an id or a file's name. Only a name may be another cluster's."""
    for stored in backups:
        is_ours = stored.label["cluster_name"] == cluster_name
        if stored.name == wanted or (is_ours and wanted.lower() in (LATEST, stored.label["id"].lower())):
            return stored
    sought = f"backup of {cluster_name}" if wanted.lower() == LATEST else f"file or backup named {wanted}"
    raise RefusalError(
        f"There is no {sought} here, in backup_dir or at backup_remote. list_backups.yml shows what there is."
    )


def table(backups: Sequence[Stored], now: float) -> Iterator[str]:
    rows = [("NAME", "AGE", "SIZE", "WHERE", "STATE")]
    for stored in backups:
        label, where = stored.label, "remote" if stored.is_remote else "controller"
        size = f"{label['size'] / 2**20:.1f} MB" if isinstance(label.get("size"), int) else "-"
        age = manifest.age(now - manifest.made_at(label))
        rows.append((stored.name, age, size, where, "incomplete" if label["problems"] else "complete"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
