"""A node's memory of whose join tokens are whose. It holds only the tokens' public ids."""

from __future__ import annotations

import contextlib
import json
import os
import re
from dataclasses import dataclass, field
from typing import Iterable

from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file

NAME = "sprayguard-scrub.json"
VERSION = 1
KEEP_SECONDS = 7 * 86400  # Kubespray's tokens last a day.
TOKEN_ID = re.compile(r"[a-z0-9]{6}\Z")


class RecordError(Exception):
    pass


@dataclass
class Record:
    kept: set[str] = field(default_factory=set)  # Once the operator's `kubeadm_token`.
    joined: dict[str, int] = field(default_factory=dict)  # Found in a join file, and when.
    minted: dict[str, int] = field(default_factory=dict)  # Known for certain to be Kubespray's, and since when.

    def updated(
        self, now: int, kept: Iterable[str] = (), joined: Iterable[str] = (), minted: Iterable[str] = ()
    ) -> Record:
        def merge(old: dict[str, int], new: Iterable[str]) -> dict[str, int]:
            return {**dict.fromkeys(new, now), **{key: at for key, at in old.items() if at > now - KEEP_SECONDS}}

        return Record(self.kept | set(kept), merge(self.joined, joined), merge(self.minted, minted))


def load(folder: str) -> Record:
    path = os.path.join(folder, NAME)
    try:
        data = records.load(path, VERSION, kept=list, joined=dict, minted=dict)
        if data is None:
            return Record()
        if data["version"] != VERSION:
            raise RecordError(f"{path} is not of version {VERSION}. Use the Sprayguard that wrote it.")
        record = Record(set(data["kept"]), dict(data["joined"]), dict(data["minted"]))
        if not all(TOKEN_ID.match(key) for key in (*record.kept, *record.updated(0).joined, *record.updated(0).minted)):
            raise ValueError
    except (ValueError, TypeError) as error:
        remedy = "Delete it, and pass your `kubeadm_token` if you have one."
        raise RecordError(f"{path} {records.damage(error)}. {remedy}") from None
    return record


def save(folder: str, record: Record) -> None:
    path = os.path.join(folder, NAME)
    if record == Record():
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        return
    os.makedirs(folder, mode=0o755, exist_ok=True)
    data = {"version": VERSION, "kept": sorted(record.kept), "joined": record.joined, "minted": record.minted}
    write_file(path, json.dumps(data, indent=2) + "\n")
