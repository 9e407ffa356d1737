"""What the hosts, the API and the controller say before a rotation is planned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._pki.pem import Block
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    Pair,
    Record,
)
from ansible_collections.sprayguard.core.plugins.module_utils._trust.workloads import Pod

CONTROLLER = "localhost"


@dataclass(frozen=True)
class Held:
    """A certificate on a host."""

    block: Block
    paths: Sequence[str]
    has_key: bool


@dataclass
class Seen:
    """One host's answer. The first four are the inventory's, since a host's own word does not count for them."""

    name: str
    is_core: bool
    node: str  # its name in Kubernetes
    etcd_client: str
    now: float = 0
    record: Record | None = None
    is_unfinished: bool = False
    server: str = ""
    lineage: Sequence[str] = ()
    anchors: Mapping[str, list[Block]] = field(default_factory=dict)
    signing_keys: Sequence[Block] = ()
    certificates: Sequence[Held] = ()
    pairs: Sequence[Pair] = ()
    token_files: Sequence[str] = ()

    @classmethod
    def of(cls, name: str, found: Mapping[str, Any]) -> Seen:
        plain = ("is_core", "etcd_client", "now", "is_unfinished", "server", "lineage", "token_files")
        return cls(
            name,
            node=str(found["node"] or found["hostname"]).lower(),
            record=Record.of(found["record"]) if found["record"] else None,
            anchors={authority: pem.blocks(text) for authority, text in found["anchors"].items()},
            signing_keys=pem.blocks(found["signing_keys"]),
            certificates=[Held(pem.blocks(c["pem"])[0], c["paths"], c["has_key"]) for c in found["certificates"]],
            pairs=[Pair(**pair) for pair in found["pairs"]],
            **{key: found[key] for key in plain},
        )


@dataclass
class View:
    """What the API says, or why it does not."""

    fault: str = ""
    nodes: Sequence[str] = ()
    pods: Sequence[Pod] = ()
    dependents: Sequence[str] = ()
    stale_tokens: int = 0

    @classmethod
    def of(cls, answer: Mapping[str, Any]) -> View:
        return cls(**{**answer, "pods": [Pod(**pod) for pod in answer.get("pods", ())]})


@dataclass
class Observed:
    hosts: Sequence[Seen]  # that have joined the cluster
    silent: Sequence[str]
    api: View
    controller: Seen  # with the certificate of its admin.conf
    people: Sequence[str] = field(default_factory=list)  # the files of access.yml
