"""Reading the small JSON files that Sprayguard stores, whatever has happened to them since."""

from __future__ import annotations

import json
import os
import stat
from typing import Any

LARGEST = 4 << 20
TOO_LARGE = f"it is over the limit of {LARGEST >> 20} MB"


class DamagedError(ValueError):
    """Its text says how."""


def read_small(path: str | os.PathLike[str]) -> bytes | None:
    """None if there is no such file."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise DamagedError("it is no plain file")
    except FileNotFoundError:
        return None
    with open(path, "rb") as file:
        content = file.read(LARGEST + 1)
    if len(content) > LARGEST:
        raise DamagedError(TOO_LARGE)
    return content


def parse(content: str | bytes, latest: int, **fields: type) -> dict[str, Any]:
    """`fields` are not required of a version after `latest`, which the caller must refuse."""
    try:
        record = json.loads(content)
    except (ValueError, RecursionError):
        raise DamagedError("it is not JSON") from None
    for name, kind in {"version": int, **fields}.items():
        if not isinstance(record, dict) or not isinstance(record.get(name), kind):
            raise DamagedError(f"it has no proper `{name}`")
        if record["version"] > latest:
            break
    return dict(record)


def load(path: str | os.PathLike[str], latest: int, **fields: type) -> dict[str, Any] | None:
    content = read_small(path)
    return None if content is None else parse(content, latest, **fields)


def damage(error: Exception) -> str:
    """For a message. Python's own words could quote the file."""
    return f"is damaged ({error})" if isinstance(error, DamagedError) else "is damaged"
