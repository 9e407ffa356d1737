"""A backup's file: a tar in age, with the manifest, etcd's snapshot, and each host's files."""

from __future__ import annotations

import io
import json
import os
import posixpath
import tarfile
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files, spool
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

VERSION = 2  # has the events' snapshot. A backup without one is written as 1, which earlier releases read too.
MANIFEST = "manifest.json"
SUFFIX = ".tar.age"


def write(path: Path, manifest: Mapping[str, Any], spools: Iterable[Path], secret: str, keys: Sequence[Any]) -> None:
    """The file gets its name only after it has been read back, with a key that is made for that and forgotten."""
    own, draft = age.new_identity(), path.with_name(f".{path.name}.part")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            with age.encrypting(file, [*keys, own.to_public()]) as plain:
                _pack(plain, manifest, spools, secret)
            file.flush()
            os.fsync(file.fileno())
        check(draft, [own])
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _pack(plain: Any, manifest: Mapping[str, Any], spools: Iterable[Path], secret: str) -> None:
    with tarfile.open(fileobj=plain, mode="w|", bufsize=spool.BLOCK) as tar:
        text = json.dumps({"version": VERSION if "events" in manifest else 1, **manifest}, indent=2).encode()
        member = tarfile.TarInfo(MANIFEST)
        member.size, member.mode, member.mtime = len(text), 0o600, int(time.time())
        tar.addfile(member, io.BytesIO(text))
        for path in spools:
            with spool.Spool(str(path), secret).reading() as part:
                for member in part:
                    spool.copy(part, member, tar)


def check(path: Path, keys: Sequence[Any]) -> dict[str, Any]:
    """Read all of it, and return the manifest."""
    with age.decrypting(path, keys) as plain:
        try:
            with tarfile.open(fileobj=plain, mode="r|") as tar:
                return _check(path, tar)
        except (tarfile.TarError, ValueError, LookupError, TypeError, AttributeError):
            raise RefusalError(f"{path} opens, but is not a backup from backup.yml. Name another file.") from None


def _check(path: Path, tar: tarfile.TarFile) -> dict[str, Any]:
    members = iter(tar)
    first = next(members, None)
    if not first or first.name != MANIFEST:
        raise ValueError
    manifest: dict[str, Any] = json.load(_content(tar, first))
    if manifest["version"] > VERSION:
        raise RefusalError(
            f"{path} has format {manifest['version']}, from a later Sprayguard. Restore it with that one."
        )
    roots = [host_files.prefix(name) + root for name, host in manifest["hosts"].items() for root in host["roots"]]
    links: list[str] = []
    lacking = {host_files.SNAPSHOTS[name] for name in ([MAIN, EVENTS] if "events" in manifest else [MAIN])}
    for member in members:
        name = member.name
        if name in lacking:
            lacking -= {name} if snapshots.is_whole(_content(tar, member), member.size) else set()
        elif (
            name != posixpath.normpath(name)
            or not _is_within(name, roots)
            or _is_within(posixpath.dirname(name), links)
        ):
            raise RefusalError(f"{path} holds {name}, which no backup would. Use another file.")
        if member.issym():
            links.append(name)
    if lacking:
        raise RefusalError(f"etcd's snapshot in {path} is missing or fails its checksum. Use another backup.")
    return manifest


def _content(tar: tarfile.TarFile, member: tarfile.TarInfo) -> Any:
    if not member.isfile():
        raise ValueError
    return tar.extractfile(member)


def _is_within(name: str, folders: Iterable[str]) -> bool:
    return any(name == folder or name.startswith(folder + "/") for folder in folders)


def extract(path: Path, keys: Sequence[Any], wanted: str, target: Path, secret: str) -> None:
    """Make a spool of what is at or below `wanted`."""
    with (
        age.decrypting(path, keys) as plain,
        tarfile.open(fileobj=plain, mode="r|") as tar,
        spool.Spool(str(target), secret).writing() as part,
    ):
        for member in tar:
            if _is_within(member.name, [wanted]):
                spool.copy(tar, member, part)


def texts(path: Path, keys: Sequence[Any], names: Collection[str]) -> dict[str, str]:
    with age.decrypting(path, keys) as plain, tarfile.open(fileobj=plain, mode="r|") as tar:
        return {item.name: _content(tar, item).read().decode(errors="replace") for item in tar if item.name in names}
