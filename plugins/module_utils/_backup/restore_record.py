"""A node's note that a restore has begun. While it exists, the wrappers refuse."""

from __future__ import annotations

import json
import os

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file

VERSION = 1
STOPPED, STARTED = "stopped", "started"


def path(config_dir: str) -> str:
    return os.path.join(config_dir, "sprayguard", "restore.json")


def write(config_dir: str, backup: str, attempt: str, stage: str) -> None:
    os.makedirs(config_dir, mode=0o755, exist_ok=True)
    write_file(path(config_dir), json.dumps({"version": VERSION, "backup": backup, "attempt": attempt, "stage": stage}))
