"""A file whose whole content is ours."""

from __future__ import annotations

import contextlib
import os

from ansible_collections.sprayguard.core.plugins.module_utils.private_file import write_private


def differs(path: str, content: bytes, mode: int) -> bool:
    with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read() != content or os.stat(path).st_mode & 0o7777 != mode
    return True


def put(path: str, content: bytes, mode: int) -> None:
    write_private(path, content)
    os.chmod(path, mode)
