"""The keys and settings that a backup holds of each host, and whether a restored host could start with them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._layout import API_SERVER, NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import archive, parts
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import issuing
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

MOST_TEXT, MOST_LINKS = 128 << 20, 8
CERTIFICATE_FLAGS = ("tls-cert-file", "kubelet-client-certificate", "proxy-client-cert-file", "etcd-certfile")
# Those that decide what the API server finds in etcd. Others could make it start a program that the file names.
COPIED_FLAGS = ("etcd-prefix", "service-cluster-ip-range", "feature-gates", "runtime-config")


@dataclass
class HostFiles:
    layout: NodeLayout
    texts: dict[str, str] = field(default_factory=dict, repr=False)
    links: dict[str, str] = field(default_factory=dict)

    def read(self, path: str) -> str:
        for __ in range(MOST_LINKS):
            link = next((link for link in self.links if f"{path}/".startswith(f"{link}/")), None)
            if link:
                path = posixpath.join(posixpath.dirname(link), self.links[link]) + path[len(link) :]
            path = posixpath.normpath(path)
        return self.texts.get(path, "")

    @property
    def manifest(self) -> str:
        """The API server's. A backup does not note the folder."""
        name = f"/{API_SERVER}.yaml"
        others = (text for path, text in self.texts.items() if path.endswith(name))
        return self.read(f"{self.layout.config_dir}/manifests{name}") or next(others, "")

    def flag(self, name: str) -> str:
        return manifests.flag(self.manifest, name)

    @property
    def certificate_paths(self) -> list[str]:
        found: list[str] = []
        if self.layout.is_control_plane:
            found += map(self.flag, CERTIFICATE_FLAGS)
            found += map(self.layout.kubeconfig, ("admin", "controller-manager", "scheduler"))
        if self.layout.is_etcd:
            own = kinds.member(self.layout).certificates
            found += [own.served, own.admin[0]]
        return list(dict.fromkeys(filter(None, found)))


def read(path: Path, keys: Sequence[Any], manifest: Mapping[str, Any]) -> list[HostFiles]:
    hosts = {name: HostFiles(parts.layout_of(name, entry)) for name, entry in manifest["hosts"].items()}
    by_prefix, size = {host_files.prefix(name): host for name, host in hosts.items()}, 0
    for member, content in archive.entries(path, keys):
        prefix = "/".join(member.name.split("/")[:2])
        if not (host := by_prefix.get(prefix)):
            continue
        if member.issym():
            host.links[member.name[len(prefix) :]] = member.linkname
        elif content and member.size <= records.LARGEST:
            if (size := size + member.size) > MOST_TEXT:
                raise RefusalError(f"The hosts' files in {path} are over the drill's limit of {MOST_TEXT >> 20} MB.")
            host.texts[member.name[len(prefix) :]] = content.read().decode(errors="replace")
    return list(hosts.values())


def servers(hosts: Sequence[HostFiles]) -> list[dict[str, Any]]:
    """How to start an API server for each set of keys that the control planes have. Mostly that is one."""
    found: list[dict[str, Any]] = []
    for host in (host for host in hosts if host.layout.is_control_plane):
        files = {}
        for flag, what in (
            ("encryption-provider-config", "encryption key"),
            ("service-account-signing-key-file", "key that signs tokens"),
        ):
            if path := host.flag(flag):
                files[flag] = host.read(path)
                if not files[flag]:
                    raise RefusalError(f"The backup lacks the {what} of {host.layout.host}, {path}. Take a new backup.")
        if "service-account-signing-key-file" not in files:
            raise RefusalError(f"The backup lacks the API server's manifest of {host.layout.host}. Take a new backup.")
        server = {"files": files, "flags": {name: host.flag(name) for name in COPIED_FLAGS if host.flag(name)}}
        if not any(server.items() <= other.items() for other in found):
            found.append({**server, "host": host.layout.host})
    if not found:
        raise RefusalError("The backup holds no control plane. Take a new backup.")
    return found


@dataclass
class Certificates:
    checked: int = 0
    ends: list[datetime] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def check_certificates(hosts: Sequence[HostFiles], now: float) -> Certificates:
    """Each that the control plane or etcd needs must have its key on that host, and its CA in the backup."""
    result, moment = Certificates(), datetime.fromtimestamp(now, UTC)
    held = {host.layout.host: {block for text in host.texts.values() for block in pem.blocks(text)} for host in hosts}
    everything = set().union(*held.values())
    authorities = {block: found for block, found in _parsed(everything) if _is_ca(found)}
    used, expired = {}, 0
    for host in hosts:
        name = host.layout.host
        private = {block.key for block in held[name] if block.is_private}
        for path in host.certificate_paths:
            result.checked += 1
            own = [item for item in _parsed(pem.blocks(host.read(path))) if item[0].key in private]
            if not own:
                result.failures.append(f"{path} of {name} is missing or damaged, or has lost its private key.")
                continue
            leaf = next((found for __, found in own if not _is_ca(found)), own[0][1])
            issuers = {block: ca for block, ca in authorities.items() if issuing.is_issued(leaf, ca)}
            if not issuers:
                result.failures.append(f"{path} of {name} was issued by no CA that the backup holds.")
            used.update(issuers)
            result.ends.append(leaf.not_valid_after_utc)
            expired += leaf.not_valid_after_utc < moment
    if expired:
        result.warnings.append(f"{expired} of its certificates have expired. restore.yml renews them.")
    signers = {block.key for block in everything if block.is_private}
    for block, ca in used.items():
        result.ends.append(ca.not_valid_after_utc)
        if ca.not_valid_after_utc < moment:
            result.warnings.append(
                f"The CA {ca.subject.rfc4514_string()} has expired. Run rotate_ca.yml after a restore."
            )
        if block.key not in signers:
            result.warnings.append(
                f"The backup lacks the key of the CA {ca.subject.rfc4514_string()}. Keep it elsewhere."
            )
    result.warnings.sort()
    return result


def _parsed(blocks: Any) -> Iterator[tuple[pem.Block, Any]]:
    for block in blocks:
        if block.label == pem.CERTIFICATE:
            try:
                yield block, issuing.certificate(block.text)
            except ValueError:
                continue


def _is_ca(certificate: Any) -> bool:
    return any(getattr(item.value, "ca", False) for item in certificate.extensions)
