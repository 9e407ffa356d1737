"""Programs from conda-forge. `python -m lab.conda FOLDER SPEC...` installs them into FOLDER/bin."""

import asyncio
import sys
from collections.abc import Sequence
from pathlib import Path

import rattler


def install(prefix: Path, specs: Sequence[str]) -> None:
    async def solve_and_install() -> None:
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix.resolve(), show_progress=False)

    asyncio.run(solve_and_install())


if __name__ == "__main__":
    install(Path(sys.argv[1]), sys.argv[2:])
