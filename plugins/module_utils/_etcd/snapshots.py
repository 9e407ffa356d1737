"""Saving and restoring etcd's database, with the tools that the installed etcd has."""

from __future__ import annotations

import hashlib
import json
import os
from typing import IO, Any, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl, EtcdError, run

SECONDS = 3600
LEAST_BUMP, REVISIONS_A_SECOND = 10**9, 10**4


def is_whole(file: IO[bytes], size: int) -> bool:
    """`snapshot save` appends the SHA-256 of the database, and a restore insists on it."""
    digest = hashlib.sha256()
    remaining = size - digest.digest_size
    while remaining > 0 and (block := file.read(min(remaining, 1 << 20))):
        digest.update(block)
        remaining -= len(block)
    return size > digest.digest_size and file.read() == digest.digest()


def offline_tool(bin_dir: str) -> str:
    """etcd 3.5 brought etcdutl, and 3.6 took the offline commands out of etcdctl."""
    etcdutl = os.path.join(bin_dir, "etcdutl")
    return etcdutl if os.path.exists(etcdutl) else os.path.join(bin_dir, "etcdctl")


def status(etcdctl: Etcdctl) -> dict[str, Any]:
    """Of a member that is up to date."""
    etcdctl.require_quorum()
    found = json.loads(etcdctl.run("endpoint", "status", "--write-out=json"))[0]["Status"]
    return {"version": found["version"], "size": found["dbSize"]}


def save(etcdctl: Etcdctl, path: str) -> dict[str, Any]:
    etcdctl.run("snapshot", "save", path, timeout=SECONDS)
    size = os.path.getsize(path)
    with open(path, "rb") as file:
        if not is_whole(file, size):
            raise EtcdError("the snapshot fails its checksum")
    return {"size": size, **figures(etcdctl.bin_dir, path)}


def figures(bin_dir: str, path: str) -> dict[str, int]:
    """This walks every page. In 3.6 and in older tools alike, it leaves the file as it is."""
    found = json.loads(run([offline_tool(bin_dir), "snapshot", "status", path, "--write-out=json"], SECONDS))
    return {"revision": found["revision"], "keys": found["totalKey"]}


def bump(revision: int, now: float) -> int:
    """How far to move etcd's revision on, so that it is above any that a client has seen.

    The billion that etcd suggests falls short when one backup is restored twice, so the revision follows the clock.
    """
    return max(int(now) * REVISIONS_A_SECOND - revision, 0) or LEAST_BUMP


def restore(bin_dir: str, path: str, data_dir: str, flags: Mapping[str, str], bump: int) -> bool:
    """Returns whether the tool could move the revision on, which makes every watcher list anew."""
    command = [offline_tool(bin_dir), "snapshot", "restore"]
    can_bump = "--bump-revision" in run([*command, "--help"], 60)
    command += [path, f"--data-dir={data_dir}", *(f"--{name}={value}" for name, value in flags.items())]
    run(command + ([f"--bump-revision={bump}", "--mark-compacted"] if can_bump else []), SECONDS)
    return can_bump
