"""What a node's files say about its health. Nothing returned is secret."""

from __future__ import annotations

import base64
import binascii
import contextlib
import glob
import hashlib
import os
import re
from pathlib import Path
from typing import Any, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils.fingerprint import fingerprint

_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")
_INLINE = re.compile(rb"""client-certificate-data["']?:\s*["']?([A-Za-z0-9+/=]+)""")


def any_present(paths: Sequence[str]) -> bool:
    """Unlike os.path.exists, this raises where it may not look."""
    for path in paths:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.stat(path)
            return True
    return False


def certificates(patterns: Sequence[str]) -> dict[str, dict[str, Any]]:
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
                found[path] = {"pem": [block.decode() for block in _CERTIFICATE.findall(content)]}
            except FileNotFoundError:
                continue
            except (OSError, binascii.Error) as error:
                found[path] = {"error": getattr(error, "strerror", None) or "damaged base64"}
    return found


def encryption_config(path: str) -> dict[str, Any]:
    """`exact` is what an API server calls this file; `meaning` disregards comments, line ends and quotes."""
    try:
        content = Path(path).read_bytes()
    except FileNotFoundError:
        return {"path": path, "missing": True}
    except OSError as error:
        return {"path": path, "error": error.strerror}
    text = re.sub(r"(?m)(^|\s)#.*|^---|[\"']", "", content.decode("utf-8-sig", errors="replace"))
    exact = fingerprint(hashlib.sha256(content).hexdigest())
    return {"path": path, "exact": exact, "meaning": fingerprint(" ".join(text.split()))}
