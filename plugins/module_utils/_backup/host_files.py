"""A host's part of a backup: its names there, packing it, and putting it back."""

from __future__ import annotations

import contextlib
import fnmatch
import grp
import os
import pwd
import shutil
import tarfile
from typing import Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file

SNAPSHOTS = {MAIN: "etcd/snapshot.db", EVENTS: "etcd/events.db"}


def prefix(host: str) -> str:
    return f"hosts/{host}"


def walk(roots: Sequence[str], skipped: Sequence[str]) -> Iterator[str]:
    """Each path once, a folder before its content. A root that links to a folder is followed; no other link is."""
    seen = set()

    def visit(path: str) -> Iterator[str]:
        if path in seen or not os.path.lexists(path) or any(fnmatch.fnmatch(path, pattern) for pattern in skipped):
            return
        seen.add(path)
        yield path
        if _is_folder(path, roots):
            for name in sorted(os.listdir(path)):
                yield from visit(os.path.join(path, name))

    for root in roots:
        yield from visit(root)


def _is_folder(path: str, roots: Sequence[str]) -> bool:
    return os.path.isdir(path) and (path in roots or not os.path.islink(path))


def pack(tar: tarfile.TarFile, host: str, roots: Sequence[str], skipped: Sequence[str]) -> None:
    for path in walk(roots, skipped):
        tar.inodes.clear()  # type: ignore[attr-defined]  # or a hard link would be stored without its content
        with contextlib.suppress(FileNotFoundError):
            tar.add(path + "/." if _is_folder(path, roots) else path, prefix(host) + path, recursive=False)


def set_aside(roots: Sequence[str], skipped: Sequence[str], folder: str) -> None:
    """Folders stay, since one may be a mount point. Of two attempts, the first one's files are kept."""
    os.makedirs(folder, mode=0o700, exist_ok=True)
    for path in list(walk(roots, skipped)):
        if _is_folder(path, roots):
            continue
        target = folder + path
        os.makedirs(os.path.dirname(target), mode=0o700, exist_ok=True)
        if not os.path.lexists(target):
            shutil.copy2(path, target + ".part", follow_symlinks=False)
            os.replace(target + ".part", target)
    os.sync()
    for path in list(walk(roots, skipped)):
        if not _is_folder(path, roots):
            os.unlink(path)


def unpack(tar: tarfile.TarFile) -> None:
    """The controller has chosen and checked the names. Owners go by name, as a new system may number them otherwise."""
    for member in tar:
        path = "/" + member.name.split("/", 2)[2]
        os.makedirs(path if member.isdir() else os.path.dirname(path), mode=0o755, exist_ok=True)
        content = tar.extractfile(member) if member.isfile() else None
        if content:
            write_file(path, content)
        elif member.issym():
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path)
            os.symlink(member.linkname, path)
            continue
        elif not member.isdir():
            continue
        with contextlib.suppress(KeyError):
            os.chown(path, pwd.getpwnam(member.uname).pw_uid, -1)
        with contextlib.suppress(KeyError):
            os.chown(path, -1, grp.getgrnam(member.gname).gr_gid)
        os.chmod(path, member.mode & 0o777)
