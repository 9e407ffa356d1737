"""Waiting for something to come true."""

from __future__ import annotations

import time
from typing import Callable

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError


def persist(attempt: Callable[[], object], seconds: float, steady: float = 0) -> None:
    """Repeat `attempt` until it has succeeded for `steady` seconds on end. At the deadline, raise its last failure."""
    deadline, good_since = time.monotonic() + seconds, None
    while True:
        try:
            attempt()
        except NodeError:
            good_since = None
            if time.monotonic() > deadline:
                raise
        else:
            good_since = good_since or time.monotonic()
            if time.monotonic() - good_since >= steady:
                return
        time.sleep(1)
