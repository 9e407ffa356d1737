"""Removes a private folder when a run ends without reaching its `always` section: killed, or by a syntax error."""

from __future__ import annotations

import sys

from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run

_PROGRAM = """
import os, shutil, sys, time
if os.fork():
    os._exit(0)
os.closerange(0, 3)
folder, owner = sys.argv[1], int(sys.argv[2])
while os.path.isdir(folder):
    try:
        os.kill(owner, 0)
    except PermissionError:
        pass
    except ProcessLookupError:
        shutil.rmtree(folder, ignore_errors=True)
        break
    time.sleep(0.5)
"""


def remove_after(folder: str, owner_pid: int) -> None:
    """Start a small detached process that ends as soon as the folder or the owner is gone."""
    run(sys.executable, "-I", "-S", "-c", _PROGRAM, folder, str(owner_pid), cwd="/")
