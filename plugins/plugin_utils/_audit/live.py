"""Judges whether a finding is a live credential of this cluster: True, False, or None for unknown."""

from __future__ import annotations

import base64
import contextlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._audit import content
from ansible_collections.sprayguard.core.plugins.module_utils._pki import public_key
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

with contextlib.suppress(ImportError):  # ansible-core needs it, but ansible-test loads plugins without
    from cryptography import x509
    from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm


class Learnt:
    """What the scans learnt of the cluster. Secrets are compared by fingerprint, so none has left its host."""

    def __init__(self, scans: Sequence[tuple[str, Mapping[str, Any]]], planes: Collection[str], nodes: Collection[str]):
        seen = {host: scan["cluster"] for host, scan in scans if scan.get("cluster")}
        complete = {host for host, cluster in seen.items() if cluster["complete"]}
        self.held = {item for cluster in seen.values() for item in cluster["held"]}
        self.authorities = _load(item for cluster in seen.values() for item in cluster["authorities"])
        self.read_a_plane = any(seen[host]["authorities"] for host in complete if host in planes)
        self.read_all = self.read_a_plane and complete >= set(nodes)
        answers = [cluster["tokens"] for cluster in seen.values() if cluster["tokens"] is not None]
        self.tokens = {token for answer in answers for token in answer} if answers else None
        self.issued: set[str] = set()  # fingerprints of valid certificates from the cluster's CAs, and of their keys
        self.certified: set[str] = set()  # fingerprints of keys whose certificate was found
        for der, certificate in _load(item for __, scan in scans for item in scan.get("certificates", ())).items():
            key = fingerprint(public_key.of_certificate(der) or der)
            self.certified.add(key)
            if self._accepts(certificate):
                self.issued |= {key, fingerprint(der)}

    def live(self, finding: Mapping[str, Any]) -> bool | None:
        if finding["kind"] == content.ETCD_SNAPSHOT:
            return True if set(finding["certificates"]) & set(map(fingerprint, self.authorities)) else None
        verdicts = [(self._judge(secret["type"], secret["fingerprint"]), secret) for secret in finding["secrets"]]
        if any(verdict for verdict, __ in verdicts):
            return True
        if finding["kind"] == "loose_mode" and not verdicts:
            return None  # such as a cloud's password
        return None if any(verdict is None and secret["sure"] for verdict, secret in verdicts) else False

    def _judge(self, kind: str, name: str) -> bool | None:
        if kind == content.JOIN_TOKEN:
            return None if self.tokens is None else name in self.tokens
        if name in self.held or name in self.issued:
            return True
        if kind == content.PRIVATE_KEY:
            return False if self.read_all or (self.read_a_plane and name in self.certified) else None
        comparable = kind in (content.CERTIFICATE_KEY, content.ENCRYPTION_KEY)
        return False if self.read_a_plane and comparable else None

    def _accepts(self, certificate: x509.Certificate) -> bool:
        for authority in self.authorities.values():
            with contextlib.suppress(ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
                certificate.verify_directly_issued_by(authority)
                return certificate.not_valid_after_utc > datetime.now(UTC)
        return False


def _load(encoded: Iterable[str]) -> dict[bytes, x509.Certificate]:
    certificates = {}
    for der in map(base64.b64decode, set(encoded)):
        with contextlib.suppress(ValueError, x509.InvalidVersion):
            certificates[der] = x509.load_der_x509_certificate(der)
    return certificates
