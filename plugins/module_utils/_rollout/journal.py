"""Replaces a node's files so that the change can be undone, also by a later run after this one was killed."""

from __future__ import annotations

import json
from typing import Iterable, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read, write_file

VERSION = 1


class Journal:
    """While its file exists, a change has begun, and the components in `restart` may not have taken it up."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.before: dict[str, str | None] = {}
        self.unwritten: dict[str, str | None] = {}  # what a killed change did not get to
        self.restart: set[str] = set()
        self.ready: list[str] = []  # the uids of the pods that were ready before the change
        try:
            stored = records.load(path, VERSION, files=dict, restart=list)
            if stored is None:
                return
            if stored["version"] != VERSION:
                raise NodeError(f"{path} is from a later Sprayguard. Finish the change with that release.")
            # A file that someone has changed since is no longer ours to put back.
            self.before = {name: old for name, (old, new) in stored["files"].items() if read(name) == new}
            self.unwritten = {name: new for name, (old, new) in stored["files"].items() if read(name) == old}
            self.restart = set(stored["restart"])
            self.ready = list(stored.get("ready", []))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            remedy = "Check that the node is healthy, then delete that file."
            raise NodeError(f"{path} {records.damage(error)}. {remedy}") from None

    def apply(self, files: Mapping[str, str], modes: Mapping[str, int], restart: Iterable[str]) -> None:
        """Write `files` in their order, after what undoes that is safely on disk. `modes` are for new ones."""
        self.before = {**{name: read(name) for name in files}, **self.before}
        self.restart.update(restart)
        pairs = {name: [old, files.get(name, read(name))] for name, old in self.before.items()}
        record = {"version": VERSION, "files": pairs, "restart": sorted(self.restart), "ready": self.ready}
        write_file(self.path, json.dumps(record))
        for name, content in files.items():
            put(name, content, modes[name])

    def complete(self) -> None:
        """For a change that restarts nothing."""
        for name, content in self.unwritten.items():
            put(name, content)
        self.before, self.unwritten = {}, {}
        self.close()

    def undo(self) -> None:
        for name in reversed(list(self.before)):
            put(name, self.before[name])

    def close(self) -> None:
        put(self.path, None)
