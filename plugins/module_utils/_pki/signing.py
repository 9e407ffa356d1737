"""A certificate with a new period and serial number, perhaps for a new key. The CA's key stays on its host."""

from __future__ import annotations

import secrets
import tempfile
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import (
    SUBJECT_KEY,
    certificates,
    extensions,
)


def sign_again(pem: str, ca: str, ca_key: str, days: int, public_key: str = "") -> str:
    """openssl signs only requests, so it gets one with the same subject, and is told the key and the extensions."""
    request = run("openssl", "x509", "-x509toreq", "-signkey", ca_key, stdin=pem)
    listed = extensions(certificates(pem.encode())[0])  # openssl before 3.0 cannot copy them
    listed = [entry for entry in listed if not (public_key and entry[0] == SUBJECT_KEY)]
    with tempfile.TemporaryDirectory() as folder:
        key, settings = Path(folder, "public.pem"), Path(folder, "extensions")
        key.write_text(public_key or run("openssl", "x509", "-pubkey", "-noout", stdin=pem))
        settings.write_text("".join(f"{oid}={'critical,' * flag}DER:{value.hex()}\n" for oid, flag, value in listed))
        content = "-force_pubkey", str(key), "-extfile", str(settings), "-days", str(days)
        signer = "-CA", ca, "-CAkey", ca_key, "-sha256", "-set_serial", f"0x01{secrets.token_hex(15)}"
        return run("openssl", "x509", "-req", *content, *signer, stdin=request)
