"""The scrub's work on one node's files. Links are never followed."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import stat
from typing import Iterator

from ansible_collections.sprayguard.core.plugins.module_utils._kube import leftovers

_TOKEN = re.compile(rb"""^[ -]*(?:token|tlsBootstrapToken): *["']?([a-z0-9]{6})\.[a-z0-9]{16}\b""", re.M)
_LARGEST = 1 << 20


def _regular_files(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted((entry for entry in entries if entry.is_file(follow_symlinks=False)), key=lambda e: e.name)
    except FileNotFoundError:
        return []


@contextlib.contextmanager
def _opened(path: str) -> Iterator[int | None]:
    """A descriptor, or None if there is no regular file at `path` (any more)."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ELOOP):
            raise
        yield None
        return
    try:
        yield descriptor if stat.S_ISREG(os.fstat(descriptor).st_mode) else None
    finally:
        os.close(descriptor)


def token_ids(path: str) -> set[str]:
    """The ids of the tokens in one of kubeadm's configuration files."""
    with _opened(path) as descriptor:
        content = b"" if descriptor is None else os.read(descriptor, _LARGEST)
    return {found.decode() for found in _TOKEN.findall(content)}


def join_files(config_dir: str) -> list[str]:
    return [entry.path for entry in _regular_files(config_dir) if leftovers.is_join_file(entry.name)]


def loose_files(config_dir: str, cert_dir: str) -> list[str]:
    return [
        entry.path
        for folder, patterns in (
            (config_dir, leftovers.PRIVATE_IN_CONFIG_DIR),
            (cert_dir, leftovers.PRIVATE_IN_CERT_DIR),
        )
        for entry in _regular_files(folder)
        if leftovers.must_be_private(entry.name, patterns)
        and entry.stat(follow_symlinks=False).st_mode & leftovers.LOOSE_BITS
    ]


def tighten(path: str) -> None:
    with _opened(path) as descriptor:
        if descriptor is not None:
            os.fchmod(descriptor, stat.S_IMODE(os.fstat(descriptor).st_mode) & ~leftovers.LOOSE_BITS)
