"""Programs from conda-forge. `python -m lab.conda FOLDER SPEC...` installs them into FOLDER/bin."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import rattler


def install(prefix: Path, specs: Sequence[str]) -> None:
    """In a process of its own, which can end as rattler needs."""
    subprocess.run([sys.executable, "-P", __file__, prefix, *specs], check=True)


async def _install(prefix: Path, specs: Sequence[str]) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix.resolve(), show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)  # rattler's threads may still be calling into Python, and crash if it shuts down under them
