"""What the checks are given, and what they answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

CLUSTER = "(cluster)"
_NO_CNI = "container runtime network not ready"


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    SKIPPED = "skipped"
    FAILED = "failed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Row:
    host: str
    status: Status
    detail: str
    lasting: bool = False  # waiting will not mend it

    @property
    def bad(self) -> bool:
        return self.status in (Status.FAILED, Status.UNKNOWN)


@dataclass(frozen=True)
class ObservedHost:
    name: str
    node_name: str
    is_node: bool = False
    is_control_plane: bool = False
    is_etcd: bool = False
    outside: bool = False  # of --limit
    wanted: Mapping[str, Any] = field(default_factory=dict)  # what its inventory variables ask for
    seen: Mapping[str, Any] = field(default_factory=dict)  # empty if it was not visited or gave no answer
    error: str = ""


@dataclass(frozen=True)
class Backups:
    """What the controller knows of them. The times are 0 for never."""

    is_scheduled: bool = False
    is_strict: bool = False  # a late one fails the run
    warn_days: int = 7
    drill_warn_days: int = 35
    newest: float = 0
    drill: float = 0
    drill_failed: bool = False


@dataclass(frozen=True)
class Observed:
    hosts: Sequence[ObservedHost]
    now: float
    removed: Sequence[str] = ()  # node names
    partial: bool = False  # --check, --tags or --skip-tags
    warn_days: int = 30
    fail_days: int = 7
    is_check_mode: bool = False
    skip: Sequence[str] = ()  # names of checks
    network: Mapping[str, Any] = field(default_factory=dict)  # how the pod network did, once it has been tried
    ca_warn_days: int = 0
    backups: Backups = field(default_factory=Backups)

    @cached_property
    def control_planes(self) -> list[ObservedHost]:
        return [host for host in self.hosts if host.is_control_plane]

    @cached_property
    def wanted(self) -> Mapping[str, Any]:
        """Settings of the cluster as a whole."""
        return next((host.wanted for host in self.control_planes if host.wanted), {})

    def answer(self, question: str) -> Any:
        """The first answer, from a ready API server if there is one, or None."""
        answers = [host.seen.get("api", {}) for host in self.control_planes]
        answers.sort(key=lambda api: api.get("readyz", {}).get("value") != "ok")
        return next((api[question]["value"] for api in answers if "value" in api.get(question, {})), None)

    @cached_property
    def nodes(self) -> Mapping[str, Mapping[str, str]] | None:
        nodes: Mapping[str, Mapping[str, str]] | None = self.answer("nodes")
        return nodes

    @cached_property
    def unborn(self) -> bool:
        """No control plane is installed, and this run was not meant to install one."""
        return all(self.excuse(host) for host in self.control_planes)

    @cached_property
    def awaits_cni(self) -> bool:
        """No node has a pod network, and this run was not meant to install one."""
        nodes = list((self.nodes or {}).values())
        meant = self.partial or self.wanted.get("network_plugin") in ("none", "cni")
        return meant and any(map(lacks_only_cni, nodes)) and all(node["ready"] != "True" for node in nodes)

    def excuse(self, host: ObservedHost) -> str:
        """Why this host need not be a node yet. Empty if it must be one, or shows signs of being one."""
        if host.seen.get("joined") or host.node_name in (self.nodes or {}):
            return ""
        if host.outside and (host.seen or self.nodes is not None):
            return "outside --limit, and has not joined"
        return "has not joined, and this run left steps out" if self.partial and host.seen else ""

    def joined(self, hosts: Sequence[ObservedHost]) -> Iterator[ObservedHost]:
        """Those that could be examined. The check `host` accounts for the others."""
        return (host for host in hosts if host.seen.get("joined"))

    def absence(self, host: ObservedHost) -> Row | None:
        """The row for a control plane that could not be examined."""
        if excuse := self.excuse(host):
            return Row(host.name, Status.SKIPPED, excuse)
        if not host.seen:
            return Row(host.name, Status.UNKNOWN, "the host could not be examined")
        if not host.seen["joined"]:
            return Row(host.name, Status.FAILED, "Kubernetes is not installed; run cluster.yml", lasting=True)
        return None

    def unanswered(self, question: str) -> Row:
        """The row for a question to which no API server gave a usable answer. It quotes any refusal."""
        if self.unborn:
            return Row(CLUSTER, Status.SKIPPED, "there is no cluster yet")
        asked: dict[str, list[str]] = {}
        for host in self.control_planes:
            if (answer := host.seen.get("api", {}).get(question, {})).get("status"):
                asked.setdefault(answer["error"], []).append(host.name)
        detail = "; ".join(f"on {', '.join(names)}: {error}" for error, names in asked.items())
        lasting = not any(self.joined(self.control_planes))
        return Row(CLUSTER, Status.UNKNOWN, detail or "no API server answered", lasting)


def lacks_only_cni(node: Mapping[str, str]) -> bool:
    """With more than one complaint, the kubelet's message starts with a bracket."""
    return node["ready"] == "False" and node["message"].startswith(_NO_CNI)
