"""A backup's file: a tar in age, with the manifest, etcd's snapshot, and each host's files."""

from __future__ import annotations

import os
import posixpath
import tarfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import IO, Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files, spool
from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import NAME, VERSION, add_manifest
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, tar_stream
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

LONGEST_NAME = 4096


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
        add_manifest(tar, manifest)
        for path in spools:
            with spool.Spool(str(path), secret).reading() as part:
                for member in part:
                    spool.copy(part, member, tar)


def check(path: Path, keys: Sequence[Any]) -> dict[str, Any]:
    """Read all of it, and return the manifest."""
    with age.decrypting(path, keys) as plain:
        try:
            with tar_stream.reading(plain) as (tar, members):
                return _check(path, tar, members)
        except tar_stream.OversizedError as error:
            raise RefusalError(f"{path} is damaged: {error}. Use another copy or backup.") from None
        except (tarfile.TarError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise RefusalError(f"{path} opens, but is not a backup from backup.yml. Name another file.") from None


def _check(path: Path, tar: tarfile.TarFile, members: Iterator[tarfile.TarInfo]) -> dict[str, Any]:
    first = next(members, None)
    if not first or first.name != NAME:
        raise ValueError
    if first.size > records.LARGEST:
        raise tar_stream.OversizedError(f"its manifest is over the limit of {records.LARGEST >> 20} MB")
    manifest = records.parse(_content(tar, first).read(), VERSION, hosts=dict)
    if manifest["version"] > VERSION:
        raise RefusalError(
            f"{path} has format {manifest['version']}, from a later Sprayguard. Restore it with that one."
        )
    roots = {host_files.prefix(name) + root for name, host in manifest["hosts"].items() for root in host["roots"]}
    links: set[str] = set()
    lacking = {host_files.SNAPSHOTS[name] for name in ([MAIN, EVENTS] if "events" in manifest else [MAIN])}
    for member in members:
        name = member.name
        if name in lacking:
            lacking -= {name} if snapshots.is_whole(_content(tar, member), member.size) else set()
        elif (
            len(name) > LONGEST_NAME
            or name != posixpath.normpath(name)
            or not _is_within(name, roots)
            or _is_within(posixpath.dirname(name), links)
        ):
            raise RefusalError(f"{path} holds {name:.200}, which no backup would. Use another file.")
        if member.issym():
            links.add(name)
    if lacking:
        raise RefusalError(f"etcd's snapshot in {path} is missing or fails its checksum. Use another backup.")
    return manifest


def _content(tar: tarfile.TarFile, member: tarfile.TarInfo) -> Any:
    if not member.isfile():
        raise ValueError
    return tar.extractfile(member)


def _is_within(name: str, folders: Collection[str]) -> bool:
    return any(folder in folders for folder in accumulate(name.split("/"), "{}/{}".format))


def extract(path: Path, keys: Sequence[Any], wanted: Collection[str], target: Path, secret: str) -> None:
    """Make a spool of what is at or below one of `wanted`."""
    with (
        age.decrypting(path, keys) as plain,
        tar_stream.reading(plain) as (tar, members),
        spool.Spool(str(target), secret).writing() as part,
    ):
        for member in members:
            if _is_within(member.name, wanted):
                spool.copy(tar, member, part)


def entries(path: Path, keys: Sequence[Any]) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
    """Each with its content, if it is a file. That can be read only until the next is asked for."""
    with age.decrypting(path, keys) as plain, tar_stream.reading(plain) as (tar, members):
        for member in members:
            yield member, tar.extractfile(member) if member.isfile() else None


def texts(path: Path, keys: Sequence[Any], names: Collection[str]) -> dict[str, str]:
    wanted = ((member.name, content) for member, content in entries(path, keys) if member.name in names)
    return {name: content.read(records.LARGEST).decode(errors="replace") for name, content in wanted if content}
