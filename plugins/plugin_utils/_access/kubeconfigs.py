"""People's files on the controller. A private key is made here, and goes to no node."""

from __future__ import annotations

import base64
import contextlib
import json
from dataclasses import dataclass
from pathlib import Path

import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.grants import GROUP

with contextlib.suppress(ImportError):  # ansible-core needs it, but ansible-test loads plugins without
    from cryptography import x509
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec


@dataclass(frozen=True)
class Entrance:
    """What all the files say of the cluster."""

    name: str
    server: str
    ca: str

    @property
    def settings(self) -> dict[str, str]:
        return {"server": self.server, "certificate-authority-data": _inline(self.ca)}


@dataclass(frozen=True)
class Held:
    """A file that is there already."""

    group: str = ""  # none if it is not one of ours
    until: int = 0
    is_current: bool = False  # it has today's address and CA


def path_of(folder: str, name: str) -> Path:
    return Path(folder, f"{name}.conf")


def held(folder: str, entrance: Entrance) -> dict[str, Held]:
    return {path.stem: _read(path, entrance) for path in Path(folder).glob("*.conf")}


def _read(path: Path, entrance: Entrance) -> Held:
    try:
        config = yaml.safe_load(records.read_small(path) or b"")
        (user,), (cluster,) = config["users"], config["clusters"]
        certificate = x509.load_pem_x509_certificate(base64.b64decode(user["user"]["client-certificate-data"]))
        subject = {part.rfc4514_attribute_name: str(part.value) for part in certificate.subject}
        if subject["CN"] != path.stem or not GROUP.fullmatch(subject["O"]):
            return Held()
        is_current = cluster["cluster"] == entrance.settings and _is_issued(certificate, entrance.ca)
    except (OSError, ValueError, LookupError, TypeError, RecursionError, yaml.YAMLError):
        return Held()
    return Held(subject["O"], int(certificate.not_valid_after_utc.timestamp()), is_current)


def _is_issued(certificate: x509.Certificate, bundle: str) -> bool:
    for ca in x509.load_pem_x509_certificates(bundle.encode()):
        with contextlib.suppress(ValueError, TypeError, InvalidSignature):
            certificate.verify_directly_issued_by(ca)
            return True
    return False


def new_request(name: str, group: str) -> tuple[str, str]:
    """A private key, and the request for its certificate."""
    key, pem = ec.generate_private_key(ec.SECP256R1()), serialization.Encoding.PEM
    parts = (x509.NameOID.ORGANIZATION_NAME, group), (x509.NameOID.COMMON_NAME, name)
    subject = x509.Name([x509.NameAttribute(*part) for part in parts])
    request = x509.CertificateSigningRequestBuilder().subject_name(subject).sign(key, hashes.SHA256())
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private.decode(), request.public_bytes(pem).decode()


def end_of(certificate: str) -> int:
    return int(x509.load_pem_x509_certificate(certificate.encode()).not_valid_after_utc.timestamp())


def text(entrance: Entrance, name: str, namespace: str, key: str, certificate: str) -> str:
    cluster, user = str(entrance.name), f"{name}@{entrance.name}"
    identity = {"client-certificate-data": _inline(certificate), "client-key-data": _inline(key)}
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": cluster, "cluster": entrance.settings}],
        "users": [{"name": user, "user": identity}],
        "contexts": [{"name": user, "context": {"cluster": cluster, "user": user, "namespace": namespace}}],
        "current-context": user,
    }
    return yaml.safe_dump(json.loads(json.dumps(config)))  # Ansible's own kinds of text are not plain YAML


def _inline(pem: str) -> str:
    return base64.b64encode(pem.encode()).decode()
