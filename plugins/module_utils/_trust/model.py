"""What any file must hold at each level of a rotation. Going on, going back and resuming are all this one function.

| Level | Trusted | Clients' certificates | Servers' certificates, and the CA's key |
|---|---|---|---|
| 0 | old | old | old |
| 1 | both | old | old |
| 2 | both | new | old |
| 3 | both | new | new |
| 4 | new | new | new |
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Callable, Iterable, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import names_as_issuer
from ansible_collections.sprayguard.core.plugins.module_utils._pki.pem import Block

VERSION = 1
START, TRUST, CLIENTS, SERVERS, DROP = range(5)
CLUSTER, FRONT_PROXY, ETCD, TOKENS = "cluster", "front_proxy", "etcd", "service_accounts"


@dataclass(frozen=True)
class Authority:
    """A CA, or the key that signs tokens, by its public part. A node that was left behind may have several old ones."""

    old: list[Block]
    new: Block

    def trusted(self, level: int) -> list[Block]:
        """The first is the one whose key is in place, as kubeadm and Kubespray take for granted."""
        both = [self.new, *self.old] if level >= SERVERS else [*self.old, self.new]
        return {START: self.old, DROP: [self.new]}.get(level, both)

    def dropped(self, level: int) -> list[Block]:
        return [block for block in (*self.old, self.new) if block not in self.trusted(level)]


@dataclass(frozen=True)
class Pair:
    """One credential in both forms. Each is a certificate or a public key, and then its private key if that is held."""

    authority: str
    level: int  # from which the new one is in use
    old: str = field(repr=False)
    new: str = field(repr=False)

    def at(self, level: int) -> str:
        return self.new if level >= self.level else self.old

    def unused_at(self, level: int) -> str:
        return self.old if level >= self.level else self.new


@dataclass(frozen=True)
class Record:
    """On every host while a rotation is unfinished. It holds no secret."""

    id: str
    authorities: Mapping[str, Authority]
    level: int = START

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Record:
        """Raises ValueError, LookupError, TypeError or AttributeError for a damaged one."""
        authorities = {
            name: Authority(pem.blocks(entry["old"]), pem.blocks(entry["new"])[0])
            for name, entry in stored["authorities"].items()
        }
        if not all(authority.old for authority in authorities.values()) or not START <= stored["level"] <= DROP:
            raise ValueError
        return cls(stored["id"], authorities, stored["level"])

    def stored(self) -> dict[str, Any]:
        listed = {name: {"old": pem.joined(one.old), "new": one.new.text} for name, one in self.authorities.items()}
        return {"version": VERSION, "id": self.id, "level": self.level, "authorities": listed}

    @cached_property
    def anchors(self) -> dict[Block, Authority]:
        return {block: one for one in self.authorities.values() for block in (*one.old, one.new)}

    def dropped(self, level: int) -> list[Block]:
        return [block for authority in self.authorities.values() for block in authority.dropped(level)]

    def converter(self, level: int, pairs: Iterable[Pair] = ()) -> Callable[[str], str]:
        """From a file's text at any level, or between two, to its text at this one."""
        swap = pem.swapper({pair.unused_at(level): pair.at(level) for pair in pairs})

        def trust(run: list[Block]) -> list[Block]:
            wanted = (self.anchors[block].trusted(level) if block in self.anchors else [block] for block in run)
            return list(dict.fromkeys(block for some in wanted for block in some)) if self.anchors.keys() & run else run

        return lambda text: pem.rewrite(swap(text), trust)


def depends_on(block: Block, anchors: Iterable[Block]) -> bool:
    """Whether it is one of them, the key of one, or a certificate that names one as its issuer."""
    is_certificate = block.label == pem.CERTIFICATE
    return any(block.key == one.key or (is_certificate and names_as_issuer(block.der, one.der)) for one in anchors)
