"""Finding certificates, and reading the little that a node must know of them, without a library."""

from __future__ import annotations

import base64
import binascii
import glob
import os
import re
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._pki.der import elements, identifier

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)
_BLOCK = re.compile(rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
_INLINE = re.compile(rb"""client-certificate-data["']?:\s*["']?([A-Za-z0-9+/=]+)""")
_EXPLICIT_VERSION, _EXTENSIONS, _UTC_TIME = 0xA0, 0xA3, 0x17
SUBJECT_KEY, _AUTHORITY_KEY = "2.5.29.14", "2.5.29.35"


def certificates(pem: bytes) -> list[bytes]:
    """Return the DER form of each certificate, so that line ends and comments don't count."""
    try:
        return [base64.b64decode(body) for body in _PEM.findall(pem)]
    except ValueError:
        return []


def validity(der: bytes) -> tuple[datetime, datetime]:
    """Return the first and the last valid moment. Raises ValueError for anything but a certificate."""
    try:
        period = _fields(der)[3]
        start, end = (_time(tag, value.decode()) for tag, value in elements(period[1]))
    except IndexError:
        raise ValueError("not a certificate") from None
    return start, end


def extensions(der: bytes) -> list[tuple[str, bool, bytes]]:
    """Each one's identifier, whether it is critical, and its value."""
    listed = [elements(body)[0][1] for tag, body in _fields(der) if tag == _EXTENSIONS]
    entries = [elements(body) for __, body in elements(b"".join(listed))]
    return [(identifier(parts[0][1]), len(parts) == 3, parts[-1][1]) for parts in entries]


def names_as_issuer(der: bytes, ca: bytes) -> bool:
    """By its name and the identifier of its key. The signature is not checked."""
    try:
        wanted = [value for oid, __, value in extensions(ca) if oid == SUBJECT_KEY]
        named = [value for oid, __, value in extensions(der) if oid == _AUTHORITY_KEY]
        return _fields(der)[2] == _fields(ca)[4] and not (wanted and named and wanted[0][2:] not in named[0])
    except (ValueError, IndexError):
        return False


def _fields(der: bytes) -> list[tuple[int, bytes]]:
    """The serial number, the algorithm, the issuer, the period, the subject, and so on."""
    return [field for field in elements(elements(elements(der)[0][1])[0][1]) if field[0] != _EXPLICIT_VERSION]


def _time(tag: int, text: str) -> datetime:
    if tag == _UTC_TIME:
        text = ("19" if text >= "50" else "20") + text
    return datetime.strptime(text, "%Y%m%d%H%M%SZ").replace(tzinfo=timezone.utc)


def in_files(patterns: Sequence[str]) -> dict[str, dict[str, Any]]:
    """The certificates in PEM files and kubeconfigs, by path, without the keys stored beside them."""
    found: dict[str, dict[str, Any]] = {}
    for pattern in patterns:
        folder, name = os.path.split(pattern)
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), name))) if "*" in name else [pattern]:
            try:
                content = Path(path).read_bytes()
                if path.endswith((".conf", "/config")):
                    content = b"".join(map(base64.b64decode, _INLINE.findall(content)))
                    if not content:
                        continue  # it names a file, as the kubelet's does
                found[path] = {"pem": [block.decode() for block in _BLOCK.findall(content)]}
            except FileNotFoundError:
                continue
            except (OSError, binascii.Error) as error:
                found[path] = {"error": getattr(error, "strerror", None) or "damaged base64"}
    return found
