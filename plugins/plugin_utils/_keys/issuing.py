"""New private keys, and certificates that take the place of old ones. Nothing here touches a disk."""

from __future__ import annotations

import contextlib
from datetime import UTC, datetime, timedelta
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBEADM_DAYS
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

with contextlib.suppress(ImportError):  # ansible-core needs it, but ansible-test loads plugins without
    from cryptography import x509
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec, rsa

BACKDATED = timedelta(minutes=5)  # as by kubeadm, for a host whose clock is behind
YEAR = timedelta(days=KUBEADM_DAYS)


def certificate(pem: str) -> x509.Certificate:
    return x509.load_pem_x509_certificate(pem.encode())


def public_half(pem: str) -> Any:
    """Of a certificate or a public key. Raises ValueError for anything else."""
    return serialization.load_pem_public_key(pem.encode()) if "PUBLIC KEY" in pem else certificate(pem).public_key()


def key_name(pem: str) -> str:
    """What backups and messages call a CA or a signing key."""
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return fingerprint(public_half(pem).public_bytes(serialization.Encoding.DER, form))


def subject(found: x509.Certificate) -> list[tuple[str, str]]:
    return sorted((part.rfc4514_attribute_name, str(part.value)) for part in found.subject)


def is_issued(found: x509.Certificate, ca: x509.Certificate) -> bool:
    try:
        found.verify_directly_issued_by(ca)
    except (ValueError, TypeError, InvalidSignature):
        return False
    return True


def new_key(like: str) -> str:
    """Of the kind and size that this certificate or public key has, in the form that kubeadm writes."""
    old = public_half(like)
    if isinstance(old, rsa.RSAPublicKey):
        key: Any = rsa.generate_private_key(65537, max(old.key_size, 2048))
    else:
        key = ec.generate_private_key(old.curve if isinstance(old, ec.EllipticCurvePublicKey) else ec.SECP256R1())
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return str(key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption()).decode())


def public_pem(key: str) -> str:
    form = serialization.PublicFormat.SubjectPublicKeyInfo
    return str(_private(key).public_key().public_bytes(serialization.Encoding.PEM, form).decode())


def new_ca(old: str, key: str, now: float) -> str:
    """Its name gains a serial number, since OpenSSL tries only the first of two CAs with one name."""
    model = certificate(old)
    parts = [part for part in model.subject if part.oid != x509.NameOID.SERIAL_NUMBER]
    serial = x509.NameAttribute(x509.NameOID.SERIAL_NUMBER, key_name(public_pem(key)).partition(":")[2])
    name = x509.Name([*parts, serial])
    return _sign(model, name, key, name, key, now, max(_life(model), YEAR))


def successor(old: str, key: str, ca: str, ca_key: str, now: float, is_cut_short: bool = False) -> str:
    """With the old one's names, uses and length of life. One that `is_cut_short` by its CA's end gets a year."""
    model = certificate(old)
    life = max(_life(model), YEAR) if is_cut_short else _life(model)
    return _sign(model, model.subject, key, certificate(ca).subject, ca_key, now, life, certificate(ca))


def _private(key: str) -> Any:
    return serialization.load_pem_private_key(key.encode(), None, unsafe_skip_rsa_key_validation=True)


def _life(found: x509.Certificate) -> timedelta:
    return found.not_valid_after_utc - found.not_valid_before_utc


def _sign(
    model: x509.Certificate,
    name: x509.Name,
    key: str,
    issuer: x509.Name,
    issuer_key: str,
    now: float,
    life: timedelta,
    ca: x509.Certificate | None = None,
) -> str:
    start, public = datetime.fromtimestamp(now, UTC) - BACKDATED, _private(key).public_key()
    identifiers = x509.SubjectKeyIdentifier, x509.AuthorityKeyIdentifier
    kept = [item for item in model.extensions if not isinstance(item.value, identifiers)]
    builder = x509.CertificateBuilder(issuer, name, public, x509.random_serial_number(), start, start + life, kept)
    builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(public), critical=False)
    for item in ca.extensions if ca else ():
        if isinstance(item.value, x509.SubjectKeyIdentifier):
            builder = builder.add_extension(x509.AuthorityKeyIdentifier(item.value.digest, None, None), critical=False)
    return builder.sign(_private(issuer_key), hashes.SHA256()).public_bytes(serialization.Encoding.PEM).decode()
