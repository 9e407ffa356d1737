"""A node's note that a restore has begun. While it exists, the wrappers refuse."""

from __future__ import annotations

import json
import os

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout

NAME, VERSION = "restore", 1
STOPPED, STARTED = "stopped", "started"


def write(layout: NodeLayout, backup: str, attempt: str, stage: str) -> None:
    os.makedirs(layout.config_dir, mode=0o755, exist_ok=True)
    record = {"version": VERSION, "backup": backup, "attempt": attempt, "stage": stage}
    write_file(layout.record(NAME), json.dumps(record))
