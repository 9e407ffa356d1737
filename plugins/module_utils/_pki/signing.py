"""A certificate with a new period and serial number, and all else as it was. The CA's key stays on its host.

`openssl x509 -CA` takes only requests and self-signed certificates, so openssl is given just the bytes to sign.
"""

from __future__ import annotations

import secrets
import ssl
import subprocess
from datetime import datetime, timedelta, timezone

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import certificates
from ansible_collections.sprayguard.core.plugins.module_utils._pki.der import elements, join

_INTEGER, _BITS, _UTC_TIME, _GENERAL_TIME, _SEQUENCE = 0x02, 0x03, 0x17, 0x18, 0x30
# By the identifier of each RSA and ECDSA signature algorithm
_DIGESTS = {
    **{f"2a864886f70d0101{code}": name for code, name in (("0b", "sha256"), ("0c", "sha384"), ("0d", "sha512"))},
    **{f"2a8648ce3d0403{code}": name for code, name in (("02", "sha256"), ("03", "sha384"), ("04", "sha512"))},
}


def _time(moment: datetime) -> tuple[int, bytes]:
    text = f"{moment:%Y%m%d%H%M%SZ}".encode()
    return (_UTC_TIME, text[2:]) if moment.year < 2050 else (_GENERAL_TIME, text)


def sign_again(pem: str, ca_key: str, days: int) -> str:
    """`ca_key` must be the key that signed `pem`."""
    body, algorithm, __ = elements(elements(certificates(pem.encode())[0])[0][1])
    digest = _DIGESTS.get(elements(algorithm[1])[0][1].hex())
    if not digest:
        raise NodeError("A certificate is signed with neither RSA nor ECDSA over SHA-2. Have your CA renew it")
    fields, now = elements(body[1]), datetime.now(timezone.utc)
    serial = next(index for index, (tag, __) in enumerate(fields) if tag == _INTEGER)
    fields[serial] = _INTEGER, b"\x01" + secrets.token_bytes(15)
    fields[serial + 3] = _SEQUENCE, join(_time(now - timedelta(minutes=5)), _time(now + timedelta(days=days)))
    body = _SEQUENCE, join(*fields)
    command = ["openssl", "dgst", f"-{digest}", "-sign", ca_key]
    done = subprocess.run(command, input=join(body), capture_output=True, timeout=60, check=False)
    if done.returncode:
        raise NodeError(f"openssl cannot sign with {ca_key}: {done.stderr.decode(errors='replace').strip()[-300:]}")
    return ssl.DER_cert_to_PEM_cert(join((_SEQUENCE, join(body, algorithm, (_BITS, b"\0" + done.stdout)))))
