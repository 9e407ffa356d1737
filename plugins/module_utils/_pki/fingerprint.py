"""How a secret is named in messages and reports."""

from __future__ import annotations

import hashlib


def fingerprint(secret: str | bytes) -> str:
    """Return a short name that tells secrets apart and reveals none."""
    data = secret.encode() if isinstance(secret, str) else secret
    return "sha256:" + hashlib.sha256(data).hexdigest()[:12]
