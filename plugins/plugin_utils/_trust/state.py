"""Where a rotation stands, from what the hosts say. It begins a new one if none is under way."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._pki.pem import Block
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    CLUSTER,
    ETCD,
    START,
    TOKENS,
    Authority,
    Record,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import issuing
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import (
    CONTROLLER,
    Seen,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import CA_JOB, TITLES, Wishes, titles
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

RETURN = "back to "  # begins the id of a record that only brings a worker under the cluster's CAs


@dataclass
class Rotation:
    records: dict[str, Record]  # for each host that takes part, with its level
    keys: dict[bytes | None, str] = field(repr=False)  # the private ones that sign, by their public half
    now: float
    own: Record | None = None  # for the controller's kubeconfig
    is_new: bool = False
    is_return: bool = False  # of nodes that a rotation or a restore has left behind

    @property
    def everyones(self) -> dict[str, Record]:
        return {**self.records, **({CONTROLLER: self.own} if self.own else {})}

    @property
    def authorities(self) -> Mapping[str, Authority]:
        return next(iter(self.everyones.values())).authorities

    @property
    def expired(self) -> list[str]:
        """The old CAs without which the cluster is down."""
        olds = {name: self.authorities[name].old[0] for name in (CLUSTER, ETCD) if name in self.authorities}
        return [name for name, block in olds.items() if end_of(block) < self.now and not self.is_return]

    def key_of(self, name: str, anchor: Block) -> str:
        if anchor.key not in self.keys:
            raise RefusalError(
                f"No control plane or etcd member has the private key of {TITLES[name]}, as with "
                "kube_external_ca_mode. Only its owner can replace an external CA. Nothing was changed."
            )
        return self.keys[anchor.key]


def end_of(block: Block) -> float:
    return issuing.certificate(block.text).not_valid_after_utc.timestamp()


def resolve(wishes: Wishes, hosts: Sequence[Seen], controller: Seen) -> Rotation:
    """A host that is left out of its records is under some other CA. With no records there is nothing to do."""
    core = [host for host in hosts if host.is_core]
    keys = {block.key: block.text for host in core for block in host.signing_keys}
    rotation = Rotation({}, keys, min(host.now for host in core))
    begun = {host.record.id: host.record for host in core if host.record}
    if len(begun) > 1:
        raise RefusalError(
            f"{', '.join(host.name for host in core if host.record)} are in the middle of different rotations. Check "
            "that the inventory lists one cluster. Nothing was changed."
        )
    if begun:
        (record,) = begun.values()
        if wishes.only and set(wishes.only) != set(record.authorities):
            raise RefusalError(
                f"A rotation of {titles(record.authorities)} is unfinished. Leave {wishes.job}_only out until it is "
                "finished or rolled back. Nothing was changed."
            )
    else:
        workers = [host for host in hosts if not host.is_core and wishes.job == CA_JOB]
        rotation.records = dict(_strays(workers, hosts))
        with contextlib.suppress(RefusalError):  # the controller's file is of another cluster
            rotation.own = dict(_strays([controller], hosts)).get(CONTROLLER) if wishes.strays_only else None
        rotation.is_return = bool(rotation.everyones)
        if rotation.is_return or wishes.rollback or wishes.strays_only:
            return rotation
        authorities = {name: _successor(name, _current(name, core), rotation) for name in wishes.chosen}
        record = Record(issuing.key_name(authorities[wishes.chosen[0]].new.text), authorities)
        rotation.is_new = True
    rotation.own = record
    for host in hosts:
        if host.record and host.record.id == record.id:
            rotation.records[host.name] = host.record
        elif all(some[0] in record.anchors for name in record.authorities if (some := host.anchors.get(name))):
            rotation.records[host.name] = Record(record.id, record.authorities, START)
    return rotation


def _current(name: str, core: Sequence[Seen]) -> Block:
    holders = {host.anchors[name][0]: host.name for host in core if host.anchors.get(name)}
    lacking = [host.name for host in core if host.server and not host.anchors.get(name)]
    if lacking or not holders:
        raise RefusalError(
            f"{', '.join(lacking) or core[0].name} does not hold {TITLES[name]}. Run cluster.yml first, or, if the "
            "file is damaged, copy it from another control plane. Nothing was changed."
        )
    if len(holders) > 1:
        raise RefusalError(
            f"{' and '.join(holders.values())} differ in {TITLES[name]}. Check that the inventory lists one cluster. "
            "Nothing was changed."
        )
    return next(iter(holders))


def _successor(name: str, old: Block, rotation: Rotation) -> Authority:
    rotation.key_of(name, old)
    if name != TOKENS and not issuing.is_issued(ca := issuing.certificate(old.text), ca):
        raise RefusalError(
            f"{TITLES[name].capitalize()} was issued by {ca.issuer.rfc4514_string()}, an external CA. One made here "
            "would not be under it, so have its owner replace it. Nothing was changed."
        )
    key = issuing.new_key(old.text)
    (new,) = pem.blocks(issuing.public_pem(key) if name == TOKENS else issuing.new_ca(old.text, key, rotation.now))
    rotation.keys[new.key] = key
    return Authority([old], new)


def _strays(among: Sequence[Seen], hosts: Sequence[Seen]) -> Iterable[tuple[str, Record]]:
    """Those that trust a CA which the cluster has had, and no longer has."""
    core = [host for host in hosts if host.is_core]
    current = {name: _current(name, core) for name in (CLUSTER, ETCD) if among}
    trusted = {block for host in core for some in host.anchors.values() for block in some}
    known = {name for host in hosts for name in host.lineage}
    identity = RETURN + " ".join(issuing.key_name(block.text) for block in current.values())
    for host in among:
        former = {}
        for name, anchor in current.items():
            others = [block for block in host.anchors.get(name, ()) if block not in trusted]
            if ours := [block for block in others if issuing.key_name(block.text) in known]:
                former[name] = Authority(ours, anchor)
            elif others and anchor not in host.anchors[name]:
                raise RefusalError(
                    f"{host.name} does not trust {TITLES[name]}, but one that this cluster never had. Take it out of "
                    "the inventory, or reset it. Nothing was changed."
                )
        if host.record and (host.record.id == identity or not former):
            yield host.name, host.record
        elif former:
            yield host.name, Record(identity, former, START)
