"""Which backups may go. Beside each lies a label, since the controller may hold no key that opens them."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.archive import SUFFIX
from ansible_collections.sprayguard.core.plugins.plugin_utils._downloads import sha256

VERSION = 1
LABELLED = ("id", "reason", "cluster_name", "identity", "kube_versions", "problems")


def label_of(path: Path) -> Path:
    return path.with_name(path.name.removesuffix(SUFFIX) + ".json")


def write_label(path: Path, manifest: Mapping[str, Any]) -> None:
    label = {"version": VERSION, **{key: manifest[key] for key in LABELLED}, "sha256": sha256(path)}
    write_file(label_of(path), json.dumps(label, indent=2) + "\n")


def _series(label: Mapping[str, Any]) -> tuple[Any, ...]:
    """An upgrade that runs node by node must not push out the snapshot from before its first node."""
    versions = label["kube_versions"] if label["reason"] == "upgrade" else None
    return label["cluster_name"], label["identity"].get("ca"), label["reason"], versions


def _label(path: Path) -> dict[str, Any]:
    fields = {"id": str, "reason": str, "identity": dict, "kube_versions": list, "problems": list, "sha256": str}
    return records.load(label_of(path), VERSION, cluster_name=str, **fields) or {}


def damaged_labels(folder: Path) -> Iterator[str]:
    """A warning for each."""
    for path in sorted(folder.glob(f"*{SUFFIX}")):
        try:
            _label(path)
        except (OSError, records.DamagedError) as error:
            yield (
                f"{label_of(path)} {records.damage(error)}, so its backup neither counts for backup_keep nor is "
                "removed. Delete both when you no longer need that backup."
            )


def _intact(folder: Path, new: Mapping[str, Any]) -> Iterator[tuple[dict[str, Any], Path]]:
    for path in folder.glob(f"*{SUFFIX}"):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            label = _label(path)
            is_older = label["version"] == VERSION and _series(label) == _series(new) and label["id"] != new["id"]
            if is_older and label["sha256"] == sha256(path):
                yield label, path


def expired(folder: Path, new: Mapping[str, Any], keep: int) -> list[Path]:
    """What may go once the backup with the manifest `new` is there. With `keep` 0, nothing.

    Only a file that is provably an older one of the same series goes, and never the newest that has no problem.
    """
    if not keep:
        return []
    older = sorted(_intact(folder, new), key=lambda item: str(item[0]["id"]), reverse=True)
    last_good = next((path for label, path in older if not label["problems"]), None) if new["problems"] else None
    return [path for __, path in older[keep - 1 :] if path != last_good]
