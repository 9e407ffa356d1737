"""Decides which hosts stay, which leave the cluster and which join it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._recovery.retire import PLANE
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery.hosts import Seen
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, some_names

TITLES = {PLANE: "control plane", MAIN: "etcd", EVENTS: "etcd for events"}
ORDERED = ("kube_control_plane", "etcd")


@dataclass(frozen=True)
class Loss:
    """What the operator says is lost."""

    control_planes: Collection[str]
    etcd: Collection[str]
    may_regain_quorum: bool = False
    has_snapshot: bool = False
    is_total: bool = False  # the cluster comes from a backup, and still lists the old control planes as Ready

    def names(self, part: str) -> Collection[str]:
        return self.control_planes if part == PLANE else self.etcd

    @property
    def naming(self) -> str:
        return "put it into broken_etcd and broken_kube_control_plane" if self.may_regain_quorum else "add it to node"


@dataclass(frozen=True)
class Situation:
    cluster: Cluster
    hosts: Sequence[Seen]
    loss: Loss

    def having(self, part: str) -> list[Seen]:
        return [host for host in self.hosts if part in host.parts]

    @cached_property
    def etcds(self) -> list[str]:
        return [part for part in (MAIN, EVENTS) if self.having(part)]

    @cached_property
    def without_quorum(self) -> list[str]:
        return [part for part in self.etcds if not any(host.is_healthy(part) for host in self.having(part))]

    def is_lost(self, host: Seen, part: str) -> bool:
        is_named = host.name in self.loss.names(part) or part in host.noted
        return not host.is_healthy(part) and (is_named or part not in host.held)

    @cached_property
    def source(self) -> Seen | None:
        """With no quorum, the member that becomes the new cluster: the one that knows most."""
        left = [
            host
            for host in self.having(MAIN)
            if not any(self.is_lost(host, part) for part in (host.parts if self._is_one(host) else self.etcds))
        ]
        return max(left, key=lambda host: host.members.get(MAIN, {}).get("revision", 0), default=None)

    def _is_one(self, host: Seen) -> bool:
        """kubeadm joins a control plane and its etcd only together."""
        return self.cluster.has_etcd_in_pods and PLANE in host.parts

    @cached_property
    def joining(self) -> dict[str, list[str]]:
        """The parts that each host gets anew."""
        found = {}
        for host in self.hosts:
            parts = [
                part
                for part in host.parts
                if self.is_lost(host, part) or (part in self.without_quorum and host is not self.source)
            ]
            if parts:
                found[host.name] = list(host.parts) if self._is_one(host) else parts
        return found

    def staying(self, *parts: str) -> list[Seen]:
        return [host for host in self.having(parts[0]) if not set(parts) & set(self.joining.get(host.name, ()))]

    def leaving(self, part: str) -> list[Mapping[str, Any]]:
        """The members of an etcd that has a quorum, but for those that stay."""
        healthy = [host.members[part] for host in self.having(part) if host.is_healthy(part)]
        kept = {host.members[part].get("id") for host in self.staying(part)}
        return [peer for member in healthy[:1] for peer in member["peers"] if peer["id"] not in kept]

    @cached_property
    def gone(self) -> list[str]:
        """The lost control planes that the inventory no longer has."""
        if self.loss.is_total:
            return list(self.unlisted)
        named = [name.lower() for name in self.loss.control_planes if name not in self.cluster.hosts]
        return [name for name in named if name in self.unlisted or not self.known]

    @cached_property
    def known(self) -> Mapping[str, bool]:
        """The control planes that Kubernetes knows, and whether each is Ready. Empty if no API server answers."""
        return next((host.nodes for host in self.hosts if host.nodes), {})

    @cached_property
    def unlisted(self) -> dict[str, bool]:
        """The control planes that only Kubernetes knows, and whether each is Ready."""
        listed = {host.node for host in self.having(PLANE)}
        return {node: is_ready for node, is_ready in self.known.items() if node not in listed}


def _unfit(now: Situation) -> Iterator[str]:
    named = {*now.loss.control_planes, *now.loss.etcd}
    if workers := [name for name in now.cluster.hosts if name in named and name not in now.cluster.core]:
        yield f"{some_names(workers)} is no control plane or member of etcd. Use remove_node.yml and scale.yml."
    for host in (host for host in now.hosts if host.fault):
        yield (
            f"{host.name} could not be read ({host.fault}). Bring it back. If it is lost, {now.loss.naming}, and "
            "either install a machine anew under that name, or put a new host in its place in the inventory."
        )


def _nothing_left(now: Situation) -> Iterator[str]:
    if not now.source or not now.staying(*now.etcds):
        yield "No member of etcd is left that has its data. Use restore.yml."
    elif not now.staying(PLANE):
        yield "No control plane is left that has the cluster's keys. Use restore.yml."
    elif now.without_quorum and not now.loss.may_regain_quorum:
        yield (
            f"The {TITLES[now.without_quorum[0]]} on {now.source.name} has no quorum. Bring another member back. If "
            "none can come back, use recover_control_plane.yml, which may lose the last writes."
        )
    elif now.without_quorum and not any(now.is_lost(host, part) for host in now.hosts for part in now.etcds):
        yield "etcd has no quorum, but every member has its data. Mend them, or put the lost ones into broken_etcd."


def _unsafe(now: Situation) -> Iterator[str]:
    for part in (part for part in now.etcds if part not in now.without_quorum):
        for host in (host for host in now.staying(part) if not host.is_healthy(part)):
            yield f"The {TITLES[part]} on {host.name} is not healthy. Mend it, or {now.loss.naming}."
        known = {host.members[part]["id"] for host in now.having(part) if host.is_healthy(part)}
        for peer in (peer for peer in now.leaving(part) if peer["answers"] and peer["id"] not in known):
            yield (
                f"The member of {TITLES[part]} at {peer['url']} is alive, and the inventory lacks it. Put it back "
                "there, or switch it off for good."
            )
    if now.loss.is_total and not now.known:
        yield f"The API server on {now.staying(PLANE)[0].name} is not ready. Wait a minute, and run this again."
    for node, is_ready in now.unlisted.items():
        if node not in now.gone:
            yield f"The control plane {node} is not in the inventory. If it is lost, {now.loss.naming}."
        elif is_ready and not now.loss.is_total:
            yield f"The control plane {node} is still Ready. Switch it off for good, and wait a minute."


def _stages(now: Situation) -> Iterator[Stage]:
    def step(title: str, hosts: Sequence[str], name: str, *, in_turn: bool = False) -> Stage:
        return (Stage.in_turn if in_turn else Stage.together)(title, hosts, "step", name)

    member, planes = now.staying(*now.etcds)[0].name, [host.name for host in now.staying(PLANE)]
    damaged = [host.name for host in now.hosts if set(host.held) & set(now.joining.get(host.name, ()))]
    origin = "etcd_snapshot" if now.loss.has_snapshot else "its own data"
    yield step("Note which hosts are to join", list(now.joining), "note")
    if now.without_quorum and now.source:
        yield step(f"Start etcd as a cluster of one, from {origin}", [now.source.name], "quorum")
    yield step("Take the lost members out of etcd", [member] if any(map(now.leaving, now.etcds)) else [], "evict")
    yield step("Stop what is damaged, and move it aside", damaged, "retire")
    yield step("Point the kubeconfigs at a control plane that stays", planes, "kubeconfigs", in_turn=True)
    yield step("Take the lost control planes out of Kubernetes", planes[:1], "forget")
    yield Stage.together("Run Kubespray's cluster.yml, with those that stay first, to join", list(now.joining))
    apart = [] if now.cluster.has_etcd_in_pods else now.cluster.control_planes
    yield step("Tell the API server where etcd's members are", apart, "flags", in_turn=True)
    yield step("Store the new addresses for kubeadm", planes[:1], "upload")
    yield step(
        "Remove the notes", [host.name for host in now.hosts if host.noted or host.name in now.joining], "finish"
    )


def _summary(now: Situation) -> Iterator[str]:
    for name, parts in now.joining.items():
        yield f"{name} joins with: {', '.join(TITLES[part] for part in parts)}"
    for part in now.etcds:
        yield from (f"The member of {TITLES[part]} at {peer['url']} leaves" for peer in now.leaving(part))
    yield from (f"The node {name} leaves" for name in now.gone)
    yield "The plan:" if now.joining else "No host has to join. Kubespray's cluster.yml runs all the same. The plan:"


def plan(now: Situation, attempt: str) -> Plan:
    for rule in (_unfit, _nothing_left, _unsafe):
        if refusals := list(rule(now)):
            raise RefusalError(*refusals, "Nothing was changed.")
    usual = {group: list(now.cluster.groups[group]) for group in ORDERED if now.cluster.groups.get(group)}
    staying = {"kube_control_plane": now.staying(PLANE), "etcd": now.staying(*now.etcds)}
    first = {group: [host.name for host in hosts] for group, hosts in staying.items()}
    leaving = {part: [peer["id"] for peer in now.leaving(part)] for part in now.etcds}
    details = {
        "attempt": attempt,
        "joining": now.joining,
        "without_quorum": now.without_quorum,
        "leaving": leaving,
        "nodes": [*now.gone, *(host.node for host in now.hosts if PLANE in now.joining.get(host.name, ()))],
        "addresses": [urlsplit(host.server).hostname for host in now.staying(PLANE) if host.server],
        "order": {group: sorted(usual[group], key=lambda name: name not in first[group]) for group in usual},
    }
    warnings = ["Writes that only the lost members of etcd had seen are gone."] if MAIN in now.without_quorum else []
    needs_snapshot = any(leaving.values()) and not now.without_quorum and not now.loss.is_total
    return Plan(list(_summary(now)), list(_stages(now)), details, warnings, needs_snapshot)
