"""The one writer for files that only their owner may read."""

from __future__ import annotations

import contextlib
import os
import tempfile


def write_private(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace `path` with a 0600 file in one step: a reader sees the old content or the new, also after a crash."""
    folder, name = os.path.split(os.path.abspath(path))
    os.makedirs(folder, mode=0o700, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=folder, prefix=f".{name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
