"""Replaces a node's files so that the change can be undone, also by a later run after this one was killed."""

from __future__ import annotations

import contextlib
import json
import os
import stat
from typing import Iterable, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils.private_file import write_private

VERSION = 1


class RolloutError(Exception):
    """Its text names the cause and the remedy."""


def read(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="surrogateescape")
    except FileNotFoundError:
        return None


def put(path: str, content: str | None, mode: int = 0o600) -> None:
    """Write or delete a file. A replaced one keeps its owner, its mode and its SELinux label."""
    if content is None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        return
    label, owner = None, (-1, -1)
    with contextlib.suppress(OSError):
        old = os.stat(path)
        mode, owner = stat.S_IMODE(old.st_mode), (old.st_uid, old.st_gid)
        label = os.getxattr(path, "security.selinux")
    write_private(path, content.encode(errors="surrogateescape"))
    os.chown(path, *owner)
    os.chmod(path, mode)
    if label is not None:
        os.setxattr(path, "security.selinux", label)


class Journal:
    """While its file exists, a change has begun, and the components in `restart` may not have taken it up."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.before: dict[str, str | None] = {}
        self.restart: set[str] = set()
        self.ready: list[str] = []  # the uids of the pods that were ready before the change
        text = read(path)
        if text is None:
            return
        try:
            stored = json.loads(text)
            if stored["version"] != VERSION:
                raise RolloutError(f"{path} is from a later Sprayguard. Finish the change with that release.")
            # A file that someone has changed since is no longer ours to put back.
            self.before = {name: old for name, (old, new) in stored["files"].items() if read(name) == new}
            self.restart = set(stored["restart"])
            self.ready = list(stored.get("ready", []))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise RolloutError(f"{path} is damaged. Check that the node is healthy, then delete that file.") from None

    def apply(self, files: Mapping[str, str], modes: Mapping[str, int], restart: Iterable[str]) -> None:
        """Write `files` in their order, after what undoes that is safely on disk. `modes` are for new ones."""
        self.before = {**{name: read(name) for name in files}, **self.before}
        self.restart.update(restart)
        pairs = {name: [old, files.get(name, read(name))] for name, old in self.before.items()}
        record = {"version": VERSION, "files": pairs, "restart": sorted(self.restart), "ready": self.ready}
        write_private(self.path, json.dumps(record))
        for name, content in files.items():
            put(name, content, modes[name])

    def undo(self) -> None:
        for name in reversed(list(self.before)):
            put(name, self.before[name])

    def close(self) -> None:
        put(self.path, None)
