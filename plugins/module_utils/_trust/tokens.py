"""Service account tokens: which key signed one, and signing one again with another key."""

from __future__ import annotations

import base64
import glob
import hashlib
import json
import re
import tempfile
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._pki.der import elements

_TOKEN = re.compile(r"\beyJ[\w-]+\.eyJ[\w-]+\.[\w-]+")
_HALF = {"ES256": 32, "ES384": 48, "ES512": 66}  # of a signature, in bytes


def within(text: str) -> list[str]:
    return _TOKEN.findall(text)


def key_id(public: pem.Block) -> str:
    """What a token's header calls that key."""
    return _encoded(hashlib.sha256(public.der).digest())


def signer_of(token: str) -> str:
    return str(_header(token).get("kid", ""))


def mounted(layout: NodeLayout, signer: pem.Block) -> list[str]:
    """The files in which this node's kubelet gives pods a token of that key."""
    volumes = f"{glob.escape(layout.kubelet_dir)}/pods/*/volumes/kubernetes.io~projected/*/..data/**"
    paths = (path for path in glob.glob(volumes, recursive=True) if Path(path).is_file())
    return sorted(path for path in paths if key_id(signer) in map(signer_of, within(read(path) or "")))


def sign_again(token: str, key_file: str, scratch: str) -> str:
    """The same claims. The file has the public key, and then the private one."""
    header = {**_header(token), "kid": key_id(pem.blocks(read(key_file) or "")[0])}
    content, algorithm = f"{_encoded(json.dumps(header).encode())}.{token.split('.')[1]}", str(header["alg"])
    with tempfile.NamedTemporaryFile(dir=scratch) as file:
        run("openssl", "dgst", f"-sha{algorithm[2:]}", "-sign", key_file, "-out", file.name, stdin=content)
        signature = file.read()
    if algorithm in _HALF:
        numbers = (int.from_bytes(value, "big") for __, value in elements(elements(signature)[0][1]))
        signature = b"".join(number.to_bytes(_HALF[algorithm], "big") for number in numbers)
    return f"{content}.{_encoded(signature)}"


def _header(token: str) -> dict[str, object]:
    try:
        return dict(json.loads(base64.urlsafe_b64decode(token.partition(".")[0] + "==")))
    except (ValueError, TypeError):
        return {}


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
