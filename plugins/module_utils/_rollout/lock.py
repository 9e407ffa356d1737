"""A node's side of the operator lock. plugin_utils/_jobs/operator_lock.py takes it."""

from __future__ import annotations

import contextlib
import fcntl
import glob
import os
import time
from typing import Iterator

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError

LEASE_SECONDS = 60  # a run that has not touched its file for so long is dead


def is_held(folder: str) -> bool:
    """By any run that lives."""
    for path in glob.glob(f"{glob.escape(folder)}/run-*"):
        with contextlib.suppress(FileNotFoundError):
            if time.time() - os.stat(path).st_mtime <= LEASE_SECONDS:
                return True
    return False


@contextlib.contextmanager
def step(holder: str) -> Iterator[None]:
    """Wait for any step that a killed run left going, then act only if `holder`, this run's file, is still there."""
    if not holder:
        yield
        return
    require_held(holder)
    with open(os.path.join(os.path.dirname(holder), "step"), "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        require_held(holder)
        yield


def require_held(holder: str) -> None:
    if holder and not os.path.exists(holder):
        raise NodeError("This run has lost its lock, to a reboot or to another run. Run it again.")
