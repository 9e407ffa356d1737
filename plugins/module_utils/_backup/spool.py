"""A tar file on its way between a node and the controller, encrypted with a key that one run holds in memory.

Ansible streams only files, and a node has no cipher but openssl's.
"""

from __future__ import annotations

import contextlib
import os
import tarfile
from dataclasses import dataclass, field
from typing import IO, Any, Iterator

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import started

BLOCK = 1 << 20
_CIPHER = ("openssl", "enc", "-aes-256-ctr", "-pbkdf2", "-md", "sha256", "-pass", "env:SPOOL_SECRET")


@contextlib.contextmanager
def _openssl(secret: str, *args: str, **streams: Any) -> Iterator[Any]:
    environment = {**os.environ, "SPOOL_SECRET": secret}
    with started([*_CIPHER, *args], env=environment, **streams) as process:
        with contextlib.suppress(BrokenPipeError):  # openssl says why
            yield process
        errors = process.communicate()[1]
    if process.returncode:
        raise NodeError(f"openssl failed: {errors.decode(errors='replace').strip()[-300:]}")


def _create(path: str) -> IO[bytes]:
    """The file goes to the owner of its folder, who is the one to copy it."""
    file = os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
    os.fchown(file.fileno(), os.stat(os.path.dirname(path)).st_uid, -1)
    return file


@dataclass(frozen=True)
class Spool:
    path: str
    secret: str = field(repr=False)

    @contextlib.contextmanager
    def writing(self) -> Iterator[tarfile.TarFile]:
        with _create(self.path) as file, _openssl(self.secret, stdout=file) as process:  # noqa: SIM117
            with tarfile.open(fileobj=process.stdin, mode="w|", bufsize=BLOCK) as tar:
                yield tar

    @contextlib.contextmanager
    def reading(self) -> Iterator[tarfile.TarFile]:
        with open(self.path, "rb") as file, _openssl(self.secret, "-d", stdin=file) as process:  # noqa: SIM117
            with tarfile.open(fileobj=process.stdout, mode="r|") as tar:
                yield tar


def copy(source: tarfile.TarFile, member: tarfile.TarInfo, target: tarfile.TarFile) -> None:
    target.addfile(member, source.extractfile(member) if member.isfile() else None)
