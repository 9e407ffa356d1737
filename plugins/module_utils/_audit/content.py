"""Recognises credentials in a file's bytes. Only fingerprints and certificates come out.

Every pattern starts with a literal and has bounded or unambiguous repeats, so the time is linear in the size.
"""

from __future__ import annotations

import base64
import binascii
import re
from typing import Iterator, NamedTuple

from ansible_collections.sprayguard.core.plugins.module_utils._pki import public_key
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

PRIVATE_KEY = "private_key"
LOCKED_KEY = "locked_key"  # a private key under a passphrase, which hides whose it is
JOIN_TOKEN = "join_token"
CERTIFICATE_KEY = "certificate_key"
ENCRYPTION_KEY = "encryption_key"
BEARER_TOKEN = "bearer_token"
ETCD_SNAPSHOT = "etcd_snapshot"
MAX_ITEMS = 200  # secrets, and certificates, kept for one file


class Secret(NamedTuple):
    type: str
    fingerprint: str
    sure: bool = True  # False: it has the shape, but counts only if the cluster knows it


class Content(NamedTuple):
    kind: str
    secrets: tuple[Secret, ...]
    certificates: tuple[bytes, ...]  # DER
    only_pem: bool = False


_GAP = rb"(?:\s|\\{1,4}[nr])"  # white space, or a line end as JSON and logs escape it
_PEM_BODY = rb"(?:%s{1,80}[A-Za-z-]{8,9}: [\w,-]{1,80}){0,2}%s{0,80}([A-Za-z0-9+/]{40}[A-Za-z0-9+/=\s\\]*)" % (
    _GAP,
    _GAP,
)
_PEM = re.compile(rb"-----BEGIN ((?:[A-Z0-9]{1,12} )?PRIVATE KEY|CERTIFICATE)-----" + _PEM_BODY)
_WHOLE_PEM = re.compile(rb"-----BEGIN [A-Z ]{1,30}-----[A-Za-z0-9+/=\s]+-----END [A-Z ]{1,30}-----")
_GAPS = re.compile(_GAP + rb"|\\")
# How "-----BEGIN" and "apiVersion" start in base64.
_WRAPPED = [re.compile(start + rb"[A-Za-z0-9+/]{40,}") for start in (b"LS0tLS1CRUdJT", b"YXBpVmVyc2lvb")]
_VALUE = rb"""[\\"']{0,4}[ \t]{0,9}[:= ][ \t]{0,9}[\\"']{0,4}"""
_TOKEN = re.compile(rb"\.(?<=[a-z0-9]{6}\.)[a-z0-9]{16}(?![A-Za-z0-9_])")
_TOKEN_LEAD = re.compile(rb"(?:token[^\n]{0,24}[^\w.]|bearer |\n|\\n|\A)\Z", re.IGNORECASE)
_TOKEN_ID = re.compile(rb"token-id" + _VALUE + rb"([A-Za-z0-9]{8}|[a-z0-9]{6})\b")
_TOKEN_SECRET = re.compile(rb"token-secret" + _VALUE + rb"([A-Za-z0-9]{22}==|[a-z0-9]{16}\b)")
_CERTIFICATE_KEY = re.compile(rb"certificate[-_ ]?key(?:_resolved)?(?:[\s:=\"',]|\\[nr\"]){1,40}([0-9a-f]{64})\b")
_ENCRYPTION_SECRET = re.compile(rb"secret" + _VALUE + rb"([A-Za-z0-9+/]{22,}={0,2})")
_ENCRYPT_TOKEN = re.compile(rb"kube_encrypt_token(?:_extracted)?" + _VALUE + rb"([A-Za-z0-9]{32})\b")
_JWT = re.compile(rb"eyJhbGciOi[\w-]{4,400}\.eyJ[\w-]{10,8000}\.[\w-]{40,2000}")
_PASSWORD = re.compile(rb"""(?:token|password)[\\"']{0,4}:[ \t]{1,9}[\\"']{0,4}([\w.~+/=:-]{8,})""")
_BARE_HEX = re.compile(rb"[0-9a-fA-F]{64}")
_BARE_WORD = re.compile(rb"[A-Za-z0-9]{32}")
_KEY_FILE_NAME = re.compile(r"\.creds|cert.*key|encrypt", re.IGNORECASE)


def recognise(data: bytes, name: str = "") -> Content | None:
    """Return what `data` holds, or None. The name only decides about a file that is one bare word."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        data = data.decode("utf-16", "replace").encode()
    elif data[:3] == b"\xef\xbb\xbf":
        data = data[3:]
    secrets: dict[Secret, None] = {}
    certificates: dict[bytes, None] = {}
    kubeconfig = False
    for text in _layers(data, depth=2):
        secrets.update(dict.fromkeys(_words(text)))
        if b"clusters" in text and b"users" in text and b"server" in text:
            kubeconfig = True
            secrets.update(dict.fromkeys(_kubeconfig_passwords(text)))
        for label, der in _pem_blocks(text):
            if label == b"ENCRYPTED PRIVATE KEY":
                secrets[Secret(LOCKED_KEY, fingerprint(der))] = None
            elif label != b"CERTIFICATE":
                secrets[Secret(PRIVATE_KEY, fingerprint(public_key.of_private_key(der) or der))] = None
            elif public_key.of_certificate(der):
                certificates[der] = None
    secrets.update(dict.fromkeys(_whole_file(data, name)))
    if not secrets and not certificates:
        return None
    kept = tuple(sorted(secrets, key=lambda secret: not secret.sure))[:MAX_ITEMS]
    only_pem = data[:5] == b"-----" and not _WHOLE_PEM.sub(b"", data).strip()
    return Content(_kind(kept, kubeconfig), kept, tuple(certificates)[:MAX_ITEMS], only_pem)


def _kind(secrets: tuple[Secret, ...], kubeconfig: bool) -> str:
    types = {secret.type for secret in secrets if secret.sure} or {secret.type for secret in secrets}
    if LOCKED_KEY in types:
        types.add(PRIVATE_KEY)
    if kubeconfig and types & {PRIVATE_KEY, BEARER_TOKEN, JOIN_TOKEN}:
        return "kubeconfig"
    worst = next(
        (t for t in (ENCRYPTION_KEY, PRIVATE_KEY, CERTIFICATE_KEY, JOIN_TOKEN, BEARER_TOKEN) if t in types), ""
    )
    return "encryption_config" if worst == ENCRYPTION_KEY else worst or "certificate"


def _layers(data: bytes, depth: int) -> Iterator[bytes]:
    """The data, and what it holds in base64: a kubeconfig's inline key, a Secret's value, a slurped file."""
    yield data
    if depth:
        for pattern in _WRAPPED:
            for match in pattern.finditer(data):
                yield from _layers(_decode(match.group()), depth - 1)


def _pem_blocks(text: bytes) -> Iterator[tuple[bytes, bytes]]:
    for match in _PEM.finditer(text):
        der = _decode(_GAPS.sub(b"", match.group(2)))
        if len(der) >= 32:
            yield b"ENCRYPTED PRIVATE KEY" if b"4,ENCRYPTED" in match.group() else match.group(1), der


def _words(text: bytes) -> Iterator[Secret]:
    for match in _TOKEN.finditer(text):
        start = match.start() - 6
        lead = text[max(0, start - 40) : start]
        if lead[-1:].isalnum() and lead[-2:] != b"\\n":
            continue
        token = text[start : match.end()]
        # `object.attributeofsixteen` in source code has the same shape, but seldom a digit.
        sure = bool(_TOKEN_LEAD.search(lead) and re.search(rb"\d", token))
        yield Secret(JOIN_TOKEN, fingerprint(token), sure)
    if b"token-secret" in text:
        for name, secret in zip(_TOKEN_ID.findall(text), _TOKEN_SECRET.findall(text)):
            parts = (name, secret) if len(name) == 6 else (_decode(name), _decode(secret))
            yield Secret(JOIN_TOKEN, fingerprint(b".".join(parts)))
    if b"ertificate" in text or b"ERTIFICATE_KEY" in text:
        yield from (Secret(CERTIFICATE_KEY, fingerprint(key)) for key in _CERTIFICATE_KEY.findall(text.lower()))
    if b"EncryptionConfig" in text:
        yield from (Secret(ENCRYPTION_KEY, fingerprint(_decode(key))) for key in _ENCRYPTION_SECRET.findall(text))
    yield from (Secret(ENCRYPTION_KEY, fingerprint(key)) for key in _ENCRYPT_TOKEN.findall(text))
    yield from (Secret(BEARER_TOKEN, fingerprint(token)) for token in _JWT.findall(text))


def _kubeconfig_passwords(text: bytes) -> Iterator[Secret]:
    for word in _PASSWORD.findall(text):
        if word != b"REDACTED":
            yield Secret(JOIN_TOKEN if len(word) == 23 and _TOKEN.match(word, 6) else BEARER_TOKEN, fingerprint(word))


def _whole_file(data: bytes, name: str) -> Iterator[Secret]:
    if data[:1] == b"0" and len(data) < 8192:
        public = public_key.of_private_key(data)
        if public:
            yield Secret(PRIVATE_KEY, fingerprint(public))
    if len(data) < 80:
        word = data.strip()  # Kubespray's .creds files, but also any checksum
        if _BARE_HEX.fullmatch(word):
            yield Secret(CERTIFICATE_KEY, fingerprint(word.lower()), bool(_KEY_FILE_NAME.search(name)))
        elif _BARE_WORD.fullmatch(word):
            yield Secret(ENCRYPTION_KEY, fingerprint(word), bool(_KEY_FILE_NAME.search(name)))


def _decode(text: bytes) -> bytes:
    """Decode base64, also if it was cut short."""
    text = text.split(b"=")[0]
    try:
        return base64.b64decode(text[: len(text) - (len(text) % 4 == 1)] + b"==")
    except binascii.Error:
        return b""
