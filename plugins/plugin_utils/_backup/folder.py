"""The backups in `backup_dir`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels, retention
from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import SUFFIX
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256


def damaged_labels(folder: Path) -> Iterator[str]:
    """A warning for each."""
    for path in map(str, sorted(folder.glob(f"*{SUFFIX}"))):
        try:
            labels.read(path)
        except (OSError, records.DamagedError) as error:
            yield (
                f"{labels.beside(path)} {records.damage(error)}, so its backup neither counts for backup_keep nor is "
                "removed. Delete both when you no longer need that backup."
            )


def expired(folder: Path, new: Mapping[str, Any], keep: int) -> list[Path]:
    """What may go once the backup with the manifest `new` is there. One that fails its checksum does not count."""
    intact = {}
    for name, label in labels.present(str(folder)).items() if keep else ():
        with contextlib.suppress(OSError):
            if retention.series(label) == retention.series(new) and label["sha256"] == sha256(folder / name):
                intact[name] = label
    return [folder / name for name in retention.expired(intact, new, retention.Policy(keep))]
