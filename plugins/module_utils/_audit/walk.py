"""Walks a folder that other users may be changing. Each step opens one name in an open folder, never through a link."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from typing import Callable, Iterator, NamedTuple

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
_NO_ATIME = getattr(os, "O_NOATIME", 0)  # a read must not keep a file from ageing out of /tmp
_REPLACED = (errno.ENOENT, errno.ELOOP, errno.ENOTDIR, errno.ENXIO, errno.ESTALE)


class File(NamedTuple):
    root: str
    parts: tuple[str, ...]
    status: os.stat_result

    @property
    def path(self) -> str:
        return os.path.join(self.root, *self.parts)

    @property
    def name(self) -> str:
        return self.parts[-1]


def walk(root: str, max_depth: int, skip: Callable[[str, str], None]) -> Iterator[tuple[File, int]]:
    """Yield each regular file with a descriptor, open until the next. Raises OSError only about `root` itself.

    `skip` gets the path and the reason of whatever is left out. Memory does not grow with the number of files.
    """

    def visit(folder: int, parts: tuple[str, ...]) -> Iterator[tuple[File, int]]:
        with os.scandir(folder) as entries:
            for entry in entries:
                below = (*parts, entry.name)
                descriptor = None
                try:
                    if entry.is_file(follow_symlinks=False):
                        descriptor = _open_file(entry.name, folder)
                        status = os.fstat(descriptor)
                        if stat.S_ISREG(status.st_mode):
                            yield File(root, below, status), descriptor
                    elif entry.is_dir(follow_symlinks=False):
                        if len(below) > max_depth:
                            skip(os.path.join(root, *below), "depth")
                            continue
                        descriptor = os.open(entry.name, _FOLDER, dir_fd=folder)
                        if os.fstat(descriptor).st_dev == device:
                            yield from visit(descriptor, below)
                        else:
                            skip(os.path.join(root, *below), "mount")
                except OSError as error:
                    if error.errno not in _REPLACED:
                        skip(os.path.join(root, *below), "unreadable")
                finally:
                    if descriptor is not None:
                        os.close(descriptor)

    top = os.open(root, _FOLDER)
    try:
        device = os.fstat(top).st_dev
        yield from visit(top, ())
    finally:
        os.close(top)


def remove(file: File) -> bool:
    """Unlink the very file that was read. Returns False if it has changed, and raises OSError if it cannot."""
    with contextlib.ExitStack() as stack:
        folder = None
        for name in (file.root, *file.parts[:-1]):
            folder = os.open(name, _FOLDER, dir_fd=folder)
            stack.callback(os.close, folder)
        if _state(os.stat(file.name, dir_fd=folder, follow_symlinks=False)) != _state(file.status):
            return False
        os.unlink(file.name, dir_fd=folder)
    return True


def _state(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _open_file(name: str, folder: int) -> int:
    try:
        return os.open(name, _FILE | _NO_ATIME, dir_fd=folder)
    except PermissionError:  # only a file's owner may ask for O_NOATIME
        return os.open(name, _FILE, dir_fd=folder)
