"""What secrets look like: the patterns and the small judgements behind the log mask.

Text reaches the mask plain, as JSON, or as the `repr` of JSON, so the patterns accept escaped line ends and quotes.
"""

from __future__ import annotations

import base64
import binascii
import re
import zlib
from functools import lru_cache

SHORTEST = 6  # Anything shorter would match all over the output.
LARGEST_ARCHIVE = 16 << 20

_B64 = "[A-Za-z0-9+/]"
_NAME = (
    r"(?:password|passwd|passphrase|peerpass|[_-]p(?:ass|wd)|psk|token|secret|secret[_-]id|(?<![\w.-])auth|"
    r"(?:secret|access|private|api|auth|activation|certificate|encryption|ipsec)[_-]?key|client-key-data)"
    r"(?:_extracted|_resolved)?"
)
_SECRET_NAME = re.compile(rf"(?:{_NAME}|^authorization)$", re.I)
# These hold the name of a Secret, or a setting.
_HARMLESS_NAME = re.compile(r"(?:tls|pull)[_-]?secret$|ask_\w*pass$", re.I)
_HARMLESS_VALUE = re.compile(
    r"(?i:false|absent|present|always|on_create|(?:not |un)?defined|(?:en|dis)abled|required|optional)$"
    r"|sha256:|<masked |__omit_place_holder__|VALUE_SPECIFIED_IN_|NOT_LOGGING_|VARIABLE IS NOT"
    r"|\*+$|\$[{(]?[A-Z_]+[})]?$"
)
_TEMPLATE = re.compile(r".*\{[{%]")
_KEY_NAME = re.compile(r"private[_-]?key$", re.I)
_PATH = re.compile(r"[~.]?(?:/[\w.@-]+){2,}/?")

HINTS = ("pass", "pwd", "psk", "token", "secret", "key", "auth")  # ASSIGNMENT and CERTIFICATE_KEY need one of these.
ASSIGNMENT = re.compile(
    rf"""(?=[_acepist-][a-z])  # how every name begins, which spares most places the rest
    (?<!core\.rotate_)  # our role's name, as it stands before a task's
    (?P<name>{_NAME})(?:\\*["'])?(?P<sign>[ \t]*[:=][ \t]*|(?<=--password)\ |(?<=--token)\ )
    (?:\\*"(?P<double>[^"\n]*?)\\*"|\\*'(?P<single>[^'\n]*?)\\*'|(?P<bare>[^\s"'\\\x1b{{\[<|>][^\s"'\\\x1b]*))""",
    re.I | re.X,
)
CERTIFICATE_KEY = re.compile(r"certificate[-_ ]?key\w*(?:\\[nr]|\W){1,16}([0-9a-f]{64})", re.I)
CREDENTIAL_IN_USE = re.compile(r"""://[^\s/:@"']+:([^\s/@"']+)@|Authorization\W{1,6}(?:Bearer|Basic) ([\w.+/=-]+)""")
AGE_KEY = re.compile(r"AGE-SECRET-KEY-[A-Z0-9-]{20,}", re.I)
JWT = re.compile(r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}")
# The half after the dot. The six characters before it are the token's public name.
JOIN_TOKEN = re.compile(
    r"\.(?:(?<=(?<![A-Za-z0-9])[a-z0-9]{6}\.)|(?<=\\[nrt][a-z0-9]{6}\.)|(?<=\dm[a-z0-9]{6}\.))([a-z0-9]{16})(?![\w])"
)
PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY-----"
    r"(?:(?P<whole>(?:(?!-----).)*+)-{5,6}END [A-Z0-9 ]*PRIVATE KEY-----"
    rf"""|(?P<cut>(?:(?:\\[nr]|[\s\\"',-])*+{_B64}{{16,}}+=*)+))""",
    re.S,
)
# What parts two lines of wrapped base64: a line end with any indentation, also in a diff, or a space for a folded one.
_WRAP = r"(?:\r?\n|(?:\\+r)?\\+n)(?:[+-]?[ \t]++|-)?"
LINE_GAP = re.compile(rf"{_WRAP}| ")
BASE64 = re.compile(
    rf"(?:(?<![A-Za-z0-9+/\\])|(?<=\\[nrt]))(?<!<masked sha256:){_B64}{{12,}}+"
    rf"(?:(?<={_B64}{{16}})(?:{_WRAP}|\ (?={_B64}{{16}})){_B64}++(?![:-]))*={{0,2}}"
)
LINE_END = re.compile(r"\r?\n|\\+[nr]")
_ALL_BASE64 = re.compile(f"{_B64}+")
# PKCS#1 and PKCS#8 open with version 0 and a modulus or an algorithm, SEC 1 with version 1 and the key.
_DER_KEY = re.compile(
    rb"\x30(?:\x82..|\x81.|[\x20-\x7f])\x02\x01(?:\x00(?:\x02\x82|\x30.\x06)|\x01\x04[\x20\x30\x42])", re.S
)


@lru_cache(maxsize=16384)
def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _HARMLESS_NAME.search(name)


def could_be_secret(value: str, name: str = "") -> bool:
    """False for what stands under a secret's name without being one: a switch, a key's path, a template, a label."""
    if len(value) < SHORTEST or _HARMLESS_VALUE.match(value):
        return False
    if _TEMPLATE.match(value) and not hasattr(value, "__UNSAFE__"):  # Ansible renders no such text
        return False
    return not (_KEY_NAME.search(name) and _PATH.fullmatch(value))


def looks_random(value: str) -> bool:
    """Whether a value is unlike a word or an object's name, so that hiding it everywhere hides nothing else."""
    return len(value) >= 12 and any(
        len(run) >= 12 and (not run.isalpha() or sum(map(str.isupper, run)) > 4) and not run.isdigit()
        for run in re.split(r"[\s:._-]", value)
    )


def is_der_key(data: bytes) -> bool:
    return bool(_DER_KEY.match(data))


def decode(text: str) -> bytes:
    """The bytes behind base64, even if it was cut short, and unpacked if they are gzip. Empty if it is not base64."""
    text = text.rstrip("=")
    text = text[:-1] if len(text) % 4 == 1 else text
    try:
        data = base64.b64decode(text + "==", validate=False) if _ALL_BASE64.fullmatch(text) else b""
        return zlib.decompressobj(wbits=31).decompress(data, LARGEST_ARCHIVE) if data[:3] == b"\x1f\x8b\x08" else data
    except (binascii.Error, zlib.error):
        return b""
