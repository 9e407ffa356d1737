"""The one way to run a program. None outlives its time, and none reads our standard input."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
from typing import Any, Iterator, NamedTuple, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError

PIPE = subprocess.PIPE
DIRECT = {"NO_PROXY": "*", "no_proxy": "*"}  # for the environment: a node reaches its own cluster without a proxy


class StartError(NodeError):
    pass


class OverdueError(NodeError):
    pass


class Ended(NamedTuple):
    status: int
    output: str
    errors: str


@contextlib.contextmanager
def started(command: Sequence[str], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """If it still runs at the end of the block, it is killed with all that it has started. `options` are Popen's."""
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE}
    try:
        process = subprocess.Popen(command, start_new_session=True, **{**streams, **options})
    except OSError as error:
        raise StartError(f"{command[0]}: {error.strerror}") from None
    with contextlib.suppress(BrokenPipeError), process:
        try:
            yield process
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def call(command: Sequence[str], timeout: float, stdin: str = "", **options: Any) -> Ended:
    """For a caller that judges the status itself."""
    with started(command, **options) as process:
        try:
            output, errors = process.communicate(stdin.encode(), timeout)
        except subprocess.TimeoutExpired:
            raise OverdueError(f"{os.path.basename(command[0])} gave no answer within {timeout:.0f} s") from None
    return Ended(process.returncode, output.decode(errors="replace"), errors.decode(errors="replace"))


def run(*command: str, timeout: float = 120, stdin: str = "", **options: Any) -> str:
    """Return what it printed. Any status but 0 is a NodeError."""
    ended = call(command, timeout, stdin, **options)
    if ended.status:
        raise NodeError(f"`{' '.join(command)}` failed: {ended.errors.strip()[-500:]}")
    return ended.output
