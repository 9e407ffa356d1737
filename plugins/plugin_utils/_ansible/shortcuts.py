"""Installs the shortcuts, or steps aside. This must load under any ansible-core."""

from __future__ import annotations

import functools
import importlib
import os

from ansible.release import __version__
from ansible.utils.display import Display

SERIES = "2.18."


@functools.cache
def install(version: str = __version__) -> None:
    if version.startswith(SERIES) and hasattr(os, "memfd_create"):
        importlib.import_module(f"{__name__}_2_18").install()  # its own imports fail on another release
    else:
        Display().display(f"Sprayguard's shortcuts need ansible-core {SERIES}x on Linux. This run goes without them.")
