"""A process that keeps a lock while ansible-playbook lives, and gives it back however that ends.

No later task can do this: none runs after a fatal error or a kill.
"""

from __future__ import annotations

import contextlib
import os
import select
import time

from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs import operator_lock
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def keep(lock: operator_lock.Lock, owner: int) -> None:
    """Returns at once."""
    child = os.fork()
    if child:
        os.waitpid(child, 0)
        return
    try:
        os.setsid()  # or Ctrl-C would end it too
        if not os.fork():
            _fall_silent()
            _keep(lock, owner)
    finally:
        os._exit(0)


def _fall_silent() -> None:
    Display().verbosity = Display().log_verbosity = 0
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)


def _keep(lock: operator_lock.Lock, owner: int) -> None:
    while _outlives(owner, operator_lock.BEAT_SECONDS):
        with contextlib.suppress(RefusalError):  # the host may be rebooting
            lock.beat()
    lock.release()


def _outlives(pid: int, seconds: float) -> bool:
    try:
        with contextlib.suppress(AttributeError), open(os.pidfd_open(pid), "rb", buffering=0) as process:
            return not select.select([process], [], [], seconds)[0]
    except OSError:  # it is gone, or the kernel is too old to watch it
        pass
    deadline = time.monotonic() + seconds
    with contextlib.suppress(ProcessLookupError):
        while time.monotonic() < deadline:
            os.kill(pid, 0)
            time.sleep(0.5)
        return True
    return False
