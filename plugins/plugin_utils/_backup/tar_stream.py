"""Reads a tar that may be damaged, in bounded memory. tarfile would take in a header of any size, and keep them all."""

from __future__ import annotations

import contextlib
import tarfile
from collections.abc import Iterator
from typing import IO, Any

LARGEST_HEADER, ALL_HEADERS = 1 << 20, 256 << 20


class OversizedError(Exception):
    pass


class _Rationed:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._position, self._contents = file, 0, 0
        self._end = LARGEST_HEADER

    def read(self, size: int) -> bytes:
        block = self._file.read(size)
        self._position += len(block)
        if self._position > self._end:
            raise OversizedError(f"one entry's header is over the limit of {LARGEST_HEADER >> 20} MB")
        if self._position > self._contents + ALL_HEADERS:
            raise OversizedError(f"its list of files is over the limit of {ALL_HEADERS >> 20} MB")
        return block

    def admit(self, member: tarfile.TarInfo) -> None:
        if member.sparse is not None or member.size < 0:
            raise tarfile.ReadError
        size = member.size if member.isfile() else 0
        self._contents += size
        self._end = member.offset_data + size + LARGEST_HEADER


@contextlib.contextmanager
def reading(file: IO[bytes]) -> Iterator[tuple[tarfile.TarFile, Iterator[tarfile.TarInfo]]]:
    """The tar, and its members in their order."""
    stream: Any = _Rationed(file)

    def members() -> Iterator[tarfile.TarInfo]:
        while member := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]
            stream.admit(member)
            yield member

    with tarfile.open(fileobj=stream, mode="r|") as tar:
        yield tar, members()
