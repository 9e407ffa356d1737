"""The file that gets all of a run's output, after the mask."""

from __future__ import annotations

import os
import re
import time
from pathlib import Path

KEPT = 50
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_OURS = re.compile(r"\d{8}-\d{6}-\d+-[\w.-]+\.log")


class Log:
    def __init__(self, folder: Path, playbook: str) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in sorted(path for path in folder.iterdir() if _OURS.fullmatch(path.name))[: 1 - KEPT]:
            old.unlink(missing_ok=True)
        self.path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}-{playbook}.log"
        self._descriptor = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)

    def write(self, text: str) -> None:
        os.write(self._descriptor, _COLOUR.sub("", text).removesuffix("\n").encode(errors="replace") + b"\n")
