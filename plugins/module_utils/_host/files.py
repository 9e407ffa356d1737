"""The one way to write a file: a reader sees the old content or the new, also after a crash."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
import stat
import tempfile
from typing import IO, Sequence


def read(path: str) -> str | None:
    """None if there is no such file. Any bytes come back from `put` as they were."""
    try:
        with open(path, "rb") as file:
            return file.read().decode(errors="surrogateescape")
    except FileNotFoundError:
        return None


def sha256(path: str | os.PathLike[str]) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def is_content(text: str) -> bool:
    """Whether what was given as a path is a file's content instead. It may hold a key, so no message may quote it."""
    signs = r"[\r\n{]|: |-----BEGIN|(?i:AGE-SECRET-KEY-)|[A-Za-z0-9+/]{200}|\beyJ[\w-]{8}"
    return bool(re.search(signs, text)) and not os.path.exists(text)


def any_present(paths: Sequence[str]) -> bool:
    """Unlike os.path.exists, this raises where it may not look."""
    for path in paths:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.stat(path)
            return True
    return False


def differs(path: str, content: bytes, mode: int) -> bool:
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read(len(content) + 1) != content or stat.S_IMODE(os.stat(path).st_mode) != mode
    return True


def write_file(
    path: str | os.PathLike[str],
    content: str | bytes | IO[bytes],
    mode: int = 0o600,
    owner: tuple[int, int] = (-1, -1),
) -> None:
    folder, name = os.path.split(os.path.abspath(path))
    os.makedirs(folder, mode=0o700, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=folder, prefix=f".{name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            if isinstance(content, (str, bytes)):
                file.write(content.encode() if isinstance(content, str) else content)
            else:
                shutil.copyfileobj(content, file)
            file.flush()
            os.fchown(descriptor, *owner)
            os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def put(path: str, content: str | None, mode: int = 0o600) -> None:
    """Write or delete a file of Kubespray's. A replaced one keeps its owner, its mode and its SELinux label."""
    if content is None:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)
        return
    label, owner = None, (-1, -1)
    with contextlib.suppress(OSError):
        old = os.stat(path)
        mode, owner = stat.S_IMODE(old.st_mode), (old.st_uid, old.st_gid)
        label = os.getxattr(path, "security.selinux")
    write_file(path, content.encode(errors="surrogateescape"), mode, owner)
    if label is not None:
        os.setxattr(path, "security.selinux", label)
