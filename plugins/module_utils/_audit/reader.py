"""Reads as much of an open file as its format is worth, and no more than a limit."""

from __future__ import annotations

import os
import struct
import zlib
from typing import Callable, NamedTuple

from ansible_collections.sprayguard.core.plugins.module_utils._audit.content import (
    ETCD_SNAPSHOT,
    Content,
    Secret,
    recognise,
)
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

_HEAD = 65536
_GZIP = b"\x1f\x8b\x08"
_BOLT = b"\xed\xda\x0c\xed"
# Programs carry PEM headers and test keys of their own; the rest are zip, xz, zstd and bzip2.
_OPAQUE = (b"\x7fELF", b"PK\x03\x04", b"\xfd7zXZ\x00", b"\x28\xb5\x2f\xfd", b"BZh91AY")


class Reading(NamedTuple):
    content: Content | None = None
    digest: str = ""  # of the bytes that were searched, if they hold anything
    cut: bool = False  # the limit hid a part
    opaque: bool = False  # a format that is not searched


def read(descriptor: int, name: str, size: int, limit: int, text_only: bool = False) -> Reading:
    """`text_only` passes over archives and other binary files, though never over an etcd snapshot."""
    data = os.pread(descriptor, min(_HEAD, limit), 0)
    binary = data.startswith(_GZIP) or b"\0" in data
    if data.startswith(_OPAQUE) or (text_only and binary and data[16:20] != _BOLT):
        return Reading(opaque=True)
    if size > len(data):
        data = os.pread(descriptor, min(size, limit), 0)
    cut = size > limit
    snapshot = is_etcd_database(lambda length, offset: os.pread(descriptor, length, offset)) if binary else False
    if data.startswith(_GZIP):
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 16)
        try:
            data = unpacker.decompress(data, limit)
        except zlib.error:
            return Reading(opaque=True)
        cut = cut or not unpacker.eof or bool(unpacker.unused_data.strip(b"\0"))
        snapshot = is_etcd_database(lambda length, offset: data[offset : offset + length])
    content = recognise(data, name)
    digest = fingerprint(data) if content or snapshot else ""
    if snapshot:
        certificates = content.certificates if content else ()
        return Reading(Content(ETCD_SNAPSHOT, (Secret(ETCD_SNAPSHOT, digest),), certificates), digest)
    return Reading(content, digest, cut)


def is_etcd_database(read_at: Callable[[int, int], bytes]) -> bool:
    """A bbolt file whose top page names etcd's buckets, or lies beyond what can be read. containerd's is bbolt too."""
    header = read_at(40, 0)
    if len(header) < 40 or header[16:20] != _BOLT:
        return False
    page_size, __, root = struct.unpack_from("<IIQ", header, 24)
    if page_size > _HEAD or root >= 1 << 40:
        return False
    pages = [root]
    second = read_at(40, page_size)  # either of the two meta pages may be the newer
    if len(second) == 40 and second[16:20] == _BOLT:
        pages.append(struct.unpack_from("<Q", second, 32)[0] % (1 << 40))
    for number in pages:
        page = read_at(4 * page_size, number * page_size)
        if not page or any(bucket in page for bucket in (b"authUsers", b"members_removed")):
            return True
    return False
