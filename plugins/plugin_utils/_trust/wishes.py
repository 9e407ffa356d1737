"""The two jobs that replace what the cluster trusts, and what the operator asks of one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    CLUSTER,
    DROP,
    ETCD,
    FRONT_PROXY,
    TOKENS,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

CA_JOB, TOKEN_JOB = "rotate_ca", "rotate_service_account_key"
TITLES = {CLUSTER: "the cluster CA", FRONT_PROXY: "the front-proxy CA", ETCD: "etcd's CA", TOKENS: "the token key"}
AUTHORITIES = {CA_JOB: (CLUSTER, FRONT_PROXY, ETCD), TOKEN_JOB: (TOKENS,)}
# The stage that ends at each level, from 1
STAGES = {
    CA_JOB: ("trust_both", "move_clients", "move_servers", "drop_old"),
    TOKEN_JOB: ("trust_both", "sign_with_new", "renew_tokens", "drop_old"),
}


@dataclass(frozen=True)
class Wishes:
    job: str
    only: Sequence[str] = ()  # none for all, or for those of the rotation that is under way
    until: int = DROP
    rollback: bool = False
    give_up: Sequence[str] = ()
    keep_pods: Sequence[str] = ()
    restart_pods: Sequence[str] = ()
    strays_only: bool = False

    @classmethod
    def read(cls, job: str, value: Callable[[str], Any], strays_only: bool = False) -> Wishes:
        """`value` gives a variable by its name, or None."""
        if strays_only:
            return cls(job, strays_only=True)
        only = [_one_of(f"{job}_only", word, AUTHORITIES[job]) for word in _words(value, f"{job}_only")]
        stages = [_one_of(f"{job}_until", word, STAGES[job]) for word in _words(value, f"{job}_until")]
        try:
            rollback = boolean(value(f"{job}_rollback") or False)
        except TypeError:
            raise RefusalError(f"{job}_rollback is neither true nor false. Nothing was changed.") from None
        if stages[1:] or (stages and rollback):
            raise RefusalError(f"{job}_until takes one stage, and none with {job}_rollback. Nothing was changed.")
        until = STAGES[job].index(stages[0]) + 1 if stages else DROP
        lists = (_words(value, f"{job}_{name}") for name in ("give_up", "keep_pods", "restart_pods"))
        give_up, keep, restart = lists
        return cls(job, [name for name in AUTHORITIES[job] if name in only], until, rollback, give_up, keep, restart)

    @property
    def chosen(self) -> Sequence[str]:
        return self.only or AUTHORITIES[self.job]

    def stage(self, level: int) -> str:
        return STAGES[self.job][level - 1]


def titles(names: Sequence[str] | Mapping[str, object]) -> str:
    *first, last = (TITLES[name] for name in names)
    return f"{', '.join(first)} and {last}" if first else last


def _words(value: Callable[[str], Any], name: str) -> list[str]:
    """A list, or text with commas, which is all that `-e name=...` can give."""
    given = value(name) or []
    if not isinstance(given, str | list):
        raise RefusalError(f"{name} must be a list of names. Nothing was changed.")
    return [word.strip() for word in (given.split(",") if isinstance(given, str) else map(str, given)) if word.strip()]


def _one_of(variable: str, word: str, known: Sequence[str]) -> str:
    name = word.lower().replace("-", "_").replace(" ", "_")
    if name not in known:
        raise RefusalError(f"{variable} has {word!r:.60}. Choose from {', '.join(known)}. Nothing was changed.")
    return name


def plugin_dirs(layout: NodeLayout, variables: Variables) -> list[str]:
    """Where Kubespray links etcd's certificates for a network plugin."""
    return [layout.root + str(variables.get(f"{name}_cert_dir", f"/etc/{name}/certs")) for name in ("calico", "cilium")]
