"""Reads what a certificate request asks for. Nodes have no X.509 library, and openssl's text can be forged."""

from __future__ import annotations

import base64
import ipaddress
import re
from typing import NamedTuple

from ansible_collections.sprayguard.core.plugins.module_utils._pki.der import elements

_PEM = re.compile(
    rb"\s*-----BEGIN CERTIFICATE REQUEST-----\r?\n([A-Za-z0-9+/=\r\n]+)-----END CERTIFICATE REQUEST-----\s*"
)
_SEQUENCE, _SET, _OID, _OCTETS, _ATTRIBUTES, _DNS_NAME, _IP_ADDRESS = 0x30, 0x31, 0x06, 0x04, 0xA0, 0x82, 0x87
_TEXT_TAGS = (0x0C, 0x13)  # UTF8String, PrintableString
_SUBJECT_KEYS = {bytes.fromhex("550403"): "CN", bytes.fromhex("55040a"): "O"}
_EXTENSION_REQUEST = bytes.fromhex("2a864886f70d01090e")
_ALT_NAMES = bytes.fromhex("551d11")


class Request(NamedTuple):
    subject: list[tuple[str, str]]
    names: list[str]
    addresses: list[str]


def parse_request(pem: bytes) -> Request:
    """Raise ValueError for anything that a kubelet would not send. The API server has checked the signature."""
    found = _PEM.fullmatch(pem)
    if not found:
        raise ValueError("it is not one PEM certificate request")
    (body,) = _only(_SEQUENCE, base64.b64decode(found[1]))
    (__, info), _algorithm, _signature = elements(body)
    _version, (__, subject), _key, (tag, attributes) = elements(info)
    if tag != _ATTRIBUTES:
        raise ValueError("it has no attributes")
    request = Request([], [], [])
    for group in _only(_SET, subject):
        for pair in _only(_SEQUENCE, group):
            (__, key), (tag, text) = elements(pair)
            if key not in _SUBJECT_KEYS or tag not in _TEXT_TAGS:
                raise ValueError("its subject has more than a name and an organisation")
            request.subject.append((_SUBJECT_KEYS[key], text.decode()))
    for tag, value in _alt_names(attributes):
        if tag == _DNS_NAME:
            request.names.append(value.decode("ascii"))
        elif tag == _IP_ADDRESS:
            request.addresses.append(str(ipaddress.ip_address(value)))
        else:
            raise ValueError("it asks for a name that is neither a DNS name nor an IP address")
    return request


def _alt_names(attributes: bytes) -> list[tuple[int, bytes]]:
    names = []
    for attribute in _only(_SEQUENCE, attributes):
        kind, (__, values) = elements(attribute)
        if kind != (_OID, _EXTENSION_REQUEST):
            raise ValueError("it has an attribute other than extensions")
        (extensions,) = _only(_SEQUENCE, values)
        for extension in _only(_SEQUENCE, extensions):
            kind, *_critical, (tag, content) = elements(extension)
            if kind != (_OID, _ALT_NAMES) or tag != _OCTETS:
                raise ValueError("it asks for an extension other than alternative names")
            (listed,) = _only(_SEQUENCE, content)
            names += elements(listed)
    return names


def _only(tag: int, data: bytes) -> list[bytes]:
    parts = elements(data)
    if any(found != tag for found, __ in parts):
        raise ValueError("it is malformed")
    return [content for __, content in parts]
