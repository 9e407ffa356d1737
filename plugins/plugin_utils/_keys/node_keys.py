"""What a node's files say about its keys."""

from __future__ import annotations

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.node_files import read_answer

CERTIFICATE_KEY = re.compile("[0-9a-fA-F]{64}")
KEY_LENGTHS = {"secretbox": (32,), "aescbc": (16, 24, 32), "aesgcm": (16, 24, 32)}
FLAG = "encryption-provider-config"


@dataclass
class Encryption:
    """An encryption configuration in the one shape that Kubespray can write again."""

    algorithm: str
    key: str = field(repr=False)
    resources: list[str]
    only_read: list[str] = field(default_factory=list)  # those that are not yet written with the key


@dataclass
class Node:
    name: str
    path: str = "secrets_encryption.yaml"
    silent: str = ""  # why the host gave no answer
    fault: str = ""  # why its answer is of no use
    existing: bool = False  # kubeadm has been set up here
    has_manifest: bool = False
    has_etcd_data: bool = False
    api_server_reads: str = ""  # the value of --encryption-provider-config
    encryption: Encryption | None = None
    encryption_fault: str = ""
    certificate_key: str = field(default="", repr=False)


def parse_answer(name: str, paths: Mapping[str, str], output: str) -> Node:
    """Make a Node of what `node_files.probe_script` printed."""
    node = Node(name, path=paths.get("encryption", ""))
    try:
        files, folders = read_answer(paths, output, folders=["etcd"])
    except ValueError as error:
        node.fault = str(error)
        return node
    node.has_etcd_data = bool(folders)
    node.existing = bool(files)
    node.has_manifest = b"kube-apiserver" in files.get("manifest", b"")
    kubeadm = files.get("kubeadm", b"").decode("utf-8-sig", "replace")
    if found := re.search(r"""^certificateKey:\s*["']?([0-9a-fA-F]{64})\b""", kubeadm, re.MULTILINE):
        node.certificate_key = found[1].lower()
    flags = files["manifest"].decode(errors="replace") if node.has_manifest else kubeadm
    if found := re.search(rf"""^[^#\n]*?{FLAG}(?:=|: +|\s+value: +)["']?([^\s"']+)""", flags, re.MULTILINE):
        node.api_server_reads = found[1]
    if "encryption" in files:
        try:
            node.encryption = parse_encryption(files["encryption"])
        except ValueError as error:
            node.encryption_fault = str(error)
    return node


def parse_encryption(content: bytes) -> Encryption:
    """Raise ValueError, with no part of the content, unless Kubespray's rewrite would keep all data readable."""
    try:
        entries = yaml.safe_load(content)["resources"]
        names = [[str(resource) for resource in entry["resources"]] for entry in entries]
        chains = [[dict(provider).popitem() for provider in entry["providers"]] for entry in entries]
        plain = [listed for listed, chain in zip(names, chains, strict=True) if chain[0][0] == "identity"]
        providers = [(kind, body) for chain in chains for kind, body in chain if kind != "identity"]
        keys = {
            (kind, str(key["name"]), base64.b64decode(key["secret"].strip(), validate=True))
            for kind, body in providers
            if kind in KEY_LENGTHS
            for key in body["keys"]
        }
    except (yaml.YAMLError, LookupError, TypeError, ValueError, AttributeError):
        raise ValueError("cannot be parsed as an encryption configuration") from None
    if any(kind not in KEY_LENGTHS for kind, __ in providers):
        raise ValueError("uses a provider, such as kms, that Kubespray would drop")
    if len(keys) > 1:
        raise ValueError(f"holds {len(keys)} keys, of which Kubespray would keep one")
    if not keys:
        raise ValueError("holds no key")
    algorithm, name, secret = keys.pop()
    if name != "key":
        raise ValueError(
            "holds a key that is not named `key`; Kubespray would rename it, and stored data bears the name"
        )
    if len(secret) not in KEY_LENGTHS[algorithm]:
        raise ValueError(f"holds a key of {len(secret)} bytes, which {algorithm} does not accept")
    return Encryption(algorithm, secret.decode(errors="surrogateescape"), _flat(names), _flat(plain))


def _flat(lists: list[list[str]]) -> list[str]:
    return [name for names in lists for name in names]


def key_bytes(key: str) -> bytes:
    """A key made by hand need not be text. Ansible carries such bytes the same way."""
    return key.encode(errors="surrogateescape")
