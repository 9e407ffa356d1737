"""Build each thing once."""

import hashlib
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from lab.settings import CACHE
from lab.shell import say


def cached(name: str, inputs: object, make: Callable[[Path], None]) -> Path:
    """Return the folder that `make` fills, calling it only for new `inputs`. An interrupted build leaves no entry."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]}"
    if not folder.exists():
        say(f"building {name} ...")
        started = time.monotonic()
        draft = CACHE / f"{name}.draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        try:
            make(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        say(f"built {name} in {time.monotonic() - started:.0f} s")
    return folder
