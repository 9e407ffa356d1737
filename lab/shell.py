"""Running the machine's programs."""

import shlex
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from lab.settings import LOGS


class LabError(Exception):
    """A fault that the user can act on; shown without a traceback."""


def say(message: str) -> None:
    print(f"lab: {message}", flush=True)


def run(*command: str | Path, stdin: str = "", cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(command, input=stdin, cwd=cwd, env=env, capture_output=True, text=True, check=False)
    if done.returncode:
        raise LabError(f"`{shlex.join(map(str, command))}` failed:\n{(done.stdout + done.stderr)[-3000:]}")
    return done.stdout


def spawn(name: str, *command: str | Path, cwd: Path | None = None, logs: Path = LOGS) -> None:
    """Start a program that outlives this one, out of reach of the terminal's Ctrl-C."""
    with (logs / f"{name}.log").open("ab") as log:
        subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)


def wait_until(condition: Callable[[], bool], seconds: float, failure: str, pause: float = 0.2) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise LabError(failure)
        time.sleep(pause)
