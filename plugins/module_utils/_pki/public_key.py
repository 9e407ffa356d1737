"""Finds the public half in a DER private key or certificate, so that a key has one name in every encoding.

Nodes have only the standard library, which cannot parse either.
"""

from __future__ import annotations

from ansible_collections.sprayguard.core.plugins.module_utils._pki.der import elements

_INTEGER, _BITS, _OCTETS, _SEQUENCE, _VERSION, _EC_PUBLIC = 0x02, 0x03, 0x04, 0x30, 0xA0, 0xA1


def of_private_key(der: bytes) -> bytes | None:
    """PKCS#1, SEC 1 or PKCS#8. A key that carries no public half, as Ed25519's, gives its own bytes."""
    try:
        fields = _sequence(der)
        tags = [tag for tag, __ in fields]
        if tags[:3] == [_INTEGER, _SEQUENCE, _OCTETS]:
            fields = _elements(fields[2][1])
            if fields[0][0] != _SEQUENCE:
                return fields[0][1]
            fields = _elements(fields[0][1])
            tags = [tag for tag, __ in fields]
        if tags[:9] == [_INTEGER] * 9:
            return fields[1][1]
        if tags[:2] == [_INTEGER, _OCTETS] and fields[0][1] == b"\x01":
            public = dict(fields).get(_EC_PUBLIC)
            return _elements(public)[0][1][1:] if public else fields[1][1]
    except (ValueError, IndexError):
        pass
    return None


def of_certificate(der: bytes) -> bytes | None:
    """Return what `of_private_key` returns for this certificate's RSA or EC key."""
    try:
        fields = [field for field in _elements(_sequence(der)[0][1]) if field[0] != _VERSION]
        return _of_info(fields[5][1])
    except (ValueError, IndexError):
        return None


def of_public_key(der: bytes) -> bytes | None:
    """The same for a public key by itself."""
    try:
        return _of_info(_elements(der)[0][1])
    except (ValueError, IndexError):
        return None


def _of_info(content: bytes) -> bytes | None:
    tag, bits = _elements(content)[1]
    if tag != _BITS:
        return None
    try:
        return _sequence(bits[1:])[0][1]  # RSA's modulus
    except (ValueError, IndexError):
        return bits[1:]


def _sequence(der: bytes) -> list[tuple[int, bytes]]:
    ((tag, body),) = _elements(der)
    if tag != _SEQUENCE:
        raise ValueError("not a sequence")
    return _elements(body)


def _elements(der: bytes) -> list[tuple[int, bytes]]:
    return elements(der, most=17)
