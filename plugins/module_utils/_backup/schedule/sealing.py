"""The age program. The only private key here is made for one backup, and never leaves the maker's memory."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import IO, Any, Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run, started


@contextlib.contextmanager
def _age(bin_dir: str, *args: str, **streams: Any) -> Iterator[Any]:
    with started([f"{bin_dir}/age", *args], **streams) as process:
        with contextlib.suppress(BrokenPipeError):  # age says why
            yield process
            process.stdin.close()  # type: ignore[union-attr]
        errors = process.stderr.read()  # type: ignore[union-attr]
        process.wait()
    if process.returncode:
        raise NodeError(errors.decode(errors="replace").partition("\n")[0][:300] or "age was killed")


class Plain:
    """What goes into age, and its digest."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self.digest = pipe, hashlib.sha256()

    def write(self, block: bytes) -> None:
        self.digest.update(block)
        self._pipe.write(block)


@contextlib.contextmanager
def encrypting(bin_dir: str, recipients: Sequence[str], path: str, *options: str) -> Iterator[Any]:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        with _age(bin_dir, *options, *(f"--recipient={key}" for key in recipients), stdout=file) as process:
            yield Plain(process.stdin)
        os.fsync(file.fileno())


class OneTimeKey:
    def __init__(self, bin_dir: str) -> None:
        self._bin_dir, self._private = bin_dir, run(f"{bin_dir}/age-keygen")
        self.public = run(f"{bin_dir}/age-keygen", "-y", stdin=self._private).strip()

    def blocks(self, path: str) -> Iterator[bytes]:
        """What was read counts only if this ends without an error."""
        with _age(self._bin_dir, "--decrypt", "--identity=-", path) as process:
            process.stdin.write(self._private.encode())
            process.stdin.close()
            yield from iter(lambda: process.stdout.read(1 << 20), b"")
