"""The controller's `.creds` files, kept in the format of Ansible's password lookup."""

from __future__ import annotations

import codecs
import contextlib
import errno
import fcntl
import hashlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

# The password lookup holds its lock for milliseconds, and whoever waits for it gives up after 7 s.
STALE_AFTER = 8.0


def read(path: Path) -> str | None:
    """Return the stored text without what editors add, or None if there is no file."""
    try:
        content = records.read_small(path)
    except records.DamagedError as error:
        raise OSError(errno.EINVAL, str(error), str(path)) from None
    if content is None:
        return None
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if wide else "utf-8-sig", "replace").strip()


def lookup_lock(path: Path) -> Path:
    return path.with_name(hashlib.sha1(os.fsencode(path), usedforsecurity=False).hexdigest() + ".ansible_lockfile")


def wait_for_lookup(path: Path) -> None:
    """Let a stock run that is just writing `path` finish. A lock that outlasts this is stale."""
    deadline = time.monotonic() + STALE_AFTER
    with contextlib.suppress(FileNotFoundError):
        while time.time() - lookup_lock(path).stat().st_mtime < STALE_AFTER and time.monotonic() < deadline:
            time.sleep(0.1)


def store(path: Path, key: str, *, replace: bool) -> tuple[str, Path | None]:
    """Store `key`, unless a key is there and `replace` is off. Return the key now stored, and where the old one went.

    Call `wait_for_lookup` first. The stale lock goes last: once the file exists, no waiter can make another key.
    """
    backup = None
    with _locked(path.parent):
        stored = read(path)
        if stored is not None and not replace:
            key = stored
        elif stored and stored != key:
            backup = path.with_name(f"{path.stem}.replaced-{fingerprint(stored).partition(':')[2]}.creds")
            write_file(backup, path.read_bytes())
        if stored is None or path.read_bytes().rstrip() != key.encode():
            write_file(path.resolve(), key + "\n")
        elif path.stat().st_mode & 0o777 != 0o600:
            path.chmod(0o600)
        with contextlib.suppress(FileNotFoundError):
            if lookup_lock(path).exists():
                wait_for_lookup(path)
                lookup_lock(path).unlink()
    return key, backup


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The kernel drops this lock with its holder, so it is never stale."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
