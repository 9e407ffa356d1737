"""A successor, with a new key, for each certificate under a CA that goes. A worker gets only what is its own."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._pki.pem import Block
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    CLIENTS,
    CLUSTER,
    ETCD,
    SERVERS,
    TOKENS,
    Pair,
    Record,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import issuing
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import (
    Held,
    Seen,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.state import Rotation, end_of
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

with contextlib.suppress(ImportError):  # ansible-core needs it, but ansible-test loads plugins without
    from cryptography import x509

_ETCD_CLIENTS = ("etcd-node-", "etcd-admin-")  # Kubespray gives these a server's uses too


@dataclass
class Credentials:
    """With `is_back`, the new CA is the one that goes."""

    rotation: Rotation
    is_back: bool
    pairs: dict[str, list[Pair]] = field(default_factory=dict, repr=False)  # that each host still lacks
    left: list[str] = field(default_factory=list)  # the files whose certificates get no successor

    def issue(self, hosts: Sequence[Seen], records: dict[str, Record]) -> Credentials:
        core = [host for host in hosts if host.is_core]
        made = {pem.blocks(p.old)[0]: p for host in core for p in host.pairs if pem.blocks(p.new)[1:]}
        self._made = {} if self.is_back or self.rotation.is_return else made
        self._keys = {old.key: pem.blocks(pair.new)[1].text for old, pair in self._made.items()}
        self._served = {name for host in core for held in host.certificates for name in _api_names(held)}
        lacking = {host.name: list(self._lacking(host, records[host.name])) for host in hosts if host.name in records}
        for host in (host for host in hosts if host.name in records):
            self.pairs[host.name] = list(self._signers(host, records[host.name]))
            for held, name, issuer in lacking[host.name]:
                if held.has_key and self._is_entitled(host, held, name):
                    self.pairs[host.name].append(self._pair(held.block, name, issuer, records[host.name]))
        for host in (host for host in hosts if host.name in records):
            for held, name, __ in lacking[host.name]:
                if not held.has_key and held.block in self._made:
                    pair = self._made[held.block]
                    public = (pem.blocks(text)[0].text for text in (pair.old, pair.new))
                    self.pairs[host.name].append(Pair(name, pair.level, *public))
                elif not (held.has_key and self._is_entitled(host, held, name)):
                    self._leave(host, held)
        return self

    def _lacking(self, host: Seen, record: Record) -> Iterator[tuple[Held, str, Block]]:
        """Each certificate that has no successor on this host yet, with its authority's name and its issuer."""
        paired = {pem.blocks(text)[0] for pair in _own_pairs(host, record) for text in (pair.old, pair.new)}
        for held in (held for held in host.certificates if held.block not in {*paired, *record.anchors}):
            for name, authority in ((name, one) for name, one in record.authorities.items() if name != TOKENS):
                for issuer in [authority.new] if self.is_back else authority.old:
                    if issuing.is_issued(issuing.certificate(held.block.text), issuing.certificate(issuer.text)):
                        yield held, name, issuer

    def _signers(self, host: Seen, record: Record) -> Iterator[Pair]:
        """A new signing key goes where the old one is."""
        paired = {pem.blocks(pair.new)[0] for pair in _own_pairs(host, record)}
        for name, authority in record.authorities.items():
            has_old = authority.old[0].key in {block.key for block in host.signing_keys}
            if host.is_core and has_old and authority.new not in paired and not self.is_back:
                new = authority.new.text + self.rotation.key_of(name, authority.new)
                yield Pair(name, CLIENTS if name == TOKENS else SERVERS, authority.old[0].text, new)

    def _pair(self, block: Block, name: str, issuer: Block, record: Record) -> Pair:
        """Every copy of a certificate gets the same successor. Kubespray compares them."""
        if block not in self._made:
            ca = record.authorities[name].old[0] if self.is_back else record.authorities[name].new
            if block.key not in self._keys:
                self._keys[block.key] = issuing.new_key(block.text)
            key, signer = self._keys[block.key], self.rotation.key_of(name, ca)
            text = issuing.successor(
                block.text, key, ca.text, signer, self.rotation.now, end_of(block) >= end_of(issuer)
            )
            pair = Pair(name, _level(block), block.text, text + key)
            self._made[block] = replace(pair, old=pair.new, new=pair.old) if self.is_back else pair
        return self._made[block]

    def _is_entitled(self, host: Seen, held: Held, name: str) -> bool:
        """Whoever has the old CA's key can put any certificate on a worker."""
        found = issuing.certificate(held.block.text)
        if host.is_core or name == ETCD:
            return host.is_core or dict(issuing.subject(found)).get("CN") == host.etcd_client
        is_own = issuing.subject(found) == [("CN", f"system:node:{host.node}"), ("O", "system:nodes")]
        is_modest = not any(name in self._served or "*" in name for name in _names(found))
        is_ca = any(isinstance(item.value, x509.BasicConstraints) and item.value.ca for item in found.extensions)
        return name == CLUSTER and is_own and is_modest and not is_ca

    def _leave(self, host: Seen, held: Held) -> None:
        for path in held.paths:
            if "/kubelet/pki/" in path:
                raise RefusalError(
                    f"{host.name}: {path} is not a certificate for the node {host.node} alone, so it gets no "
                    "successor. Check kube_override_hostname, or remove the node and add it again. Nothing was changed."
                )
            self.left.append(f"{path} on {host.name}")


def _own_pairs(host: Seen, record: Record) -> Sequence[Pair]:
    return host.pairs if host.record and host.record.id == record.id else ()


def _level(block: Block) -> int:
    found = issuing.certificate(block.text)
    uses = [use for item in found.extensions if isinstance(item.value, x509.ExtendedKeyUsage) for use in item.value]
    is_client = dict(issuing.subject(found)).get("CN", "").startswith(_ETCD_CLIENTS)
    return SERVERS if x509.oid.ExtendedKeyUsageOID.SERVER_AUTH in uses and not is_client else CLIENTS


def _names(found: x509.Certificate) -> list[str]:
    listed = [item.value for item in found.extensions if isinstance(item.value, x509.SubjectAlternativeName)]
    return [str(name.value).lower() for names in listed for name in names]


def _api_names(held: Held) -> list[str]:
    is_served = any(path.endswith("/apiserver.crt") for path in held.paths)
    return _names(issuing.certificate(held.block.text)) if is_served else []
