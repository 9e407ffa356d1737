"""Runs `inside` in namespaces of its own: no network, files in memory, and no process that outlives it."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import StartError, started
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import archive
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.drill import inside
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

UNSHARE = ("unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child")
NEEDS = (
    "The drill needs Linux with `unshare`, and a user who may make namespaces. Run it as root, or on another machine."
)
SPARE = 768 << 20  # the API server, and etcd's log


def require_memory(size: int, meminfo: str) -> None:
    """etcd's tool makes a copy of the snapshot."""
    found = re.search(r"^MemAvailable: *(\d+) kB", meminfo, re.MULTILINE)
    if not found:
        raise RefusalError(NEEDS)
    if (free := int(found[1]) << 10) < 2 * size + SPARE:
        raise RefusalError(
            f"The drill keeps the database in memory. It needs {2 * size + SPARE >> 20} MB, and the controller has "
            f"{free >> 20} MB free. Run it on a larger machine."
        )


def run(path: Path, keys: Sequence[Any], snapshots: Sequence[str], order: Mapping[str, Any]) -> dict[str, Any]:
    """The order is one line of JSON. Each snapshot follows, after a line with its name and its size."""
    root = Path(inside.__file__).parents[inside.__name__.count(".")]
    environment = {"PATH": os.environ.get("PATH", os.defpath), "PYTHONPATH": str(root)}
    try:
        with started([*UNSHARE, sys.executable, "-BP", "-m", inside.__name__], env=environment) as process:
            pipe: IO[bytes] = process.stdin  # type: ignore[assignment]
            with contextlib.suppress(BrokenPipeError):  # it says why
                pipe.write(json.dumps({**order, "snapshots": len(snapshots)}).encode() + b"\n")
                for member, content in archive.entries(path, keys):
                    if content and member.name in snapshots:
                        pipe.write(f"{member.name} {member.size}\n".encode())
                        shutil.copyfileobj(content, pipe)
                pipe.flush()
            # The pipe stays open: its end tells the sandbox that we have died.
            answer, errors = (stream.read() if stream else b"" for stream in (process.stdout, process.stderr))
    except StartError:
        raise RefusalError(NEEDS) from None
    if not answer:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2] or "it was killed"
        raise RefusalError(f"The drill's sandbox ended with no answer ({cause}). {NEEDS}")
    return dict(json.loads(answer))
