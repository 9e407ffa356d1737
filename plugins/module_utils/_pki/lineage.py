"""The file that names every CA and token key that a cluster has had, by which an old backup is known as its own."""

from __future__ import annotations

import json
from typing import Iterable

from ansible_collections.sprayguard.core.plugins.module_utils._host import records

VERSION = 1


def names(content: str) -> list[str]:
    """A damaged file vouches for nothing."""
    try:
        return [str(name) for name in records.parse(content, VERSION, keys=list).get("keys", ())]
    except records.DamagedError:
        return []


def text(known: Iterable[str]) -> str:
    return json.dumps({"version": VERSION, "keys": sorted(set(known))})
