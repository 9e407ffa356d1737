"""The label beside each backup. It tells one from another where there is no key that opens them."""

from __future__ import annotations

import contextlib
import glob
import json
import os
from typing import Any, Dict, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._backup import manifest
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256, write_file

VERSION, SUFFIX = 1, ".json"
LABELLED = ("id", "reason", "cluster_name", "identity", "kube_versions", "problems")
Label = Dict[str, Any]


def beside(path: str) -> str:
    return path[: -len(manifest.SUFFIX)] + SUFFIX


def write(path: str, content: Mapping[str, Any], **more: Any) -> None:
    label = {"version": VERSION, **{key: content[key] for key in LABELLED}, "sha256": sha256(path)}
    write_file(beside(path), json.dumps({**label, "size": os.path.getsize(path), **more}, indent=2) + "\n")


def read(path: str) -> Label:
    """Of the backup at `path`; {} if it has none."""
    fields = {"id": str, "reason": str, "identity": dict, "kube_versions": list, "problems": list, "sha256": str}
    return records.load(beside(path), VERSION, cluster_name=str, **fields) or {}


def in_folder(folder: str) -> dict[str, Label]:
    """By the name of its backup, which need not be there. Other files, and damaged labels, are passed over."""
    found = {}
    for path in glob.glob(f"{glob.escape(folder)}/*{SUFFIX}"):
        backup = path[: -len(SUFFIX)] + manifest.SUFFIX
        with contextlib.suppress(OSError, ValueError, LookupError):
            if (label := read(backup))["version"] == VERSION and manifest.made_at(label):
                found[os.path.basename(backup)] = label
    return found


def present(folder: str) -> dict[str, Label]:
    """Those whose backup is there, the newest first."""
    found = [item for item in in_folder(folder).items() if os.path.isfile(os.path.join(folder, item[0]))]
    return dict(sorted(found, key=lambda item: item[1]["id"], reverse=True))
