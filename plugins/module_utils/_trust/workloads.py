"""Which pods hold on to what a rotation replaces, and restarting them within their disruption budgets."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from http.client import CONFLICT, NOT_FOUND, TOO_MANY_REQUESTS
from typing import Any, Collection, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock, pods
from ansible_collections.sprayguard.core.plugins.module_utils._trust.objects import ROOT_CA, Objects, name_of

AT_ONCE = 10  # workloads, each with one pod away
_MARKS = "/api/v1/namespaces/kube-system/configmaps"


@dataclass(frozen=True)
class Pod:
    name: str  # with its namespace
    uid: str
    node: str
    owner: str  # the workload that would make it again, if there is one
    created: str
    is_ready: bool
    is_ending: bool
    reads: Sequence[str]  # `ca`, `legacy_token`, and the folders of its host that it mounts

    @classmethod
    def of(cls, item: Mapping[str, Any], legacy: Collection[str]) -> Pod:
        metadata, spec = item["metadata"], item["spec"]
        owners = [one for one in metadata.get("ownerReferences", ()) if one.get("controller")]
        owner = "".join(f"{one['kind']} {metadata['namespace']}/{one['name']}" for one in owners)
        sources = set(_sources(spec))
        has_token = any(kind == "secret" and f"{metadata['namespace']}/{name}" in legacy for kind, name in sources)
        reads = [volume["hostPath"]["path"].rstrip("/") for volume in spec.get("volumes", ()) if "hostPath" in volume]
        reads += ["ca"] * (has_token or ("configMap", ROOT_CA) in sources) + ["legacy_token"] * has_token
        state = metadata["creationTimestamp"], pods.is_ready(item), "deletionTimestamp" in metadata
        return cls(name_of(item), metadata["uid"], spec.get("nodeName", ""), owner, *state, reads)

    def matches(self, patterns: Sequence[str]) -> bool:
        return any(fnmatchcase(self.name, pattern) for pattern in patterns)


def _sources(value: Any) -> Iterator[tuple[str, str]]:
    """Each ConfigMap and Secret that a pod's volumes or variables name."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ()):
        for kind in ("configMap", "secret"):
            if key in (kind, f"{kind}Ref", f"{kind}KeyRef"):
                yield kind, inner.get("name") or inner.get("secretName", "")
        yield from _sources(inner)


@dataclass(frozen=True)
class Choice:
    """Which pods must start again."""

    reads: Mapping[str, Sequence[str]]  # by node, for those that take part: a pod that reads one of these must
    also: Sequence[str] = ()  # patterns of further ones
    keep: Sequence[str] = ()  # patterns of those that the operator sees to

    def needs(self, pod: Pod) -> bool:
        if pod.node not in self.reads or pod.is_ending or pod.owner.startswith("Node "):
            return False
        return pod.matches(self.also) or bool(set(pod.reads) & set(self.reads[pod.node]))

    def takes(self, pod: Pod) -> bool:
        """Nothing would make a bare pod again, and a Job's would lose its work."""
        return self.needs(pod) and pod.owner.partition(" ")[0] not in ("", "Job") and not pod.matches(self.keep)


def running(api: Objects) -> list[Pod]:
    legacy = set(map(name_of, api.legacy_secrets()))
    items = api.items("/api/v1/pods", fieldSelector="status.phase!=Succeeded,status.phase!=Failed")
    return [Pod.of(item, legacy) for item in items]


def mark(api: Objects, purpose: str, value: str) -> str:
    """When a change was complete, by the clock that also dates the pods. A later run gets the same answer."""
    name = f"sprayguard-restart-{purpose}"
    found = api.find(f"{_MARKS}/{name}")
    if not found or found.get("data") != {"after": value}:
        api.delete(f"{_MARKS}/{name}")
        found = api.send("create", _MARKS, {"metadata": {"name": name}, "data": {"after": value}})
        time.sleep(1)  # those dates have whole seconds
    return str(found["metadata"]["creationTimestamp"])


def forget_marks(api: Objects) -> None:
    for purpose in ("trust", "clients"):
        api.delete(f"{_MARKS}/sprayguard-restart-{purpose}")


@dataclass
class Restart:
    api: Objects
    choice: Choice
    since: str  # a pod that was made after this has seen the change
    ignored: Sequence[str] = ()  # patterns of pods that need not get ready
    lock: str = ""  # the run's file, without which this stops
    done: list[str] = field(default_factory=list)

    def run(self) -> None:
        """It gives up when no pod could be restarted for the API's whole patience."""
        first = running(self.api)
        due = {pod.uid for pod in first if self.choice.takes(pod) and pod.created <= self.since}
        before = self._by_owner(first, {pod.owner for pod in first if pod.uid in due})
        busy: set[str] = set()
        deadline = time.monotonic() + self.api.patience
        while before:
            lock.require_held(self.lock)
            now, hindrances = self._by_owner(running(self.api), before), []
            for owner in list(before):
                left = sorted((pod for pod in now[owner] if pod.uid in due), key=lambda pod: not pod.is_ready)
                if hindrance := self._hindrance(before[owner], now[owner], left, due):
                    hindrances.append(hindrance)
                elif not left:
                    del before[owner]
                    busy.discard(owner)
                elif owner in busy or len(busy) < AT_ONCE:
                    if self._evict(left[0]):
                        busy.add(owner)
                        deadline = time.monotonic() + self.api.patience
                    else:
                        hindrances.append(f"a disruption budget does not let {left[0].name} go")
            if before and time.monotonic() > deadline:
                raise NodeError("; ".join(hindrances[: pods.MOST_NAMED]))
            time.sleep(1 if before else 0)

    def _by_owner(self, listed: Sequence[Pod], owners: Collection[str]) -> dict[str, list[Pod]]:
        """Without the pods of a node that is down. They neither end nor get ready."""
        grouped: dict[str, list[Pod]] = {owner: [] for owner in owners}
        for pod in listed:
            if pod.owner in grouped and (pod.node in self.choice.reads or not pod.node):
                grouped[pod.owner].append(pod)
        return grouped

    def _hindrance(self, before: Sequence[Pod], now: Sequence[Pod], left: Sequence[Pod], due: Collection[str]) -> str:
        """A ready pod goes only while all that have replaced others are ready, also those of an earlier run."""
        if ending := [pod for pod in left if pod.is_ending]:
            return f"{ending[0].name} has not ended"
        unready = [pod for pod in now if not (pod.is_ready or pod.uid in due or pod.matches(self.ignored))]
        fresh = [pod for pod in unready if pod.created > self.since]
        counted = ([pod for pod in some if not (pod.is_ending or pod.matches(self.ignored))] for some in (before, now))
        was, are = (sum(pod.is_ready for pod in some) for some in counted)
        if fresh and (are < was or (left and left[0].is_ready)):
            return f"{fresh[0].name} does not get ready"
        return f"{before[0].owner} has {are} ready pods, and had {was}" if are < was else ""

    def _evict(self, pod: Pod) -> bool:
        namespace, __, name = pod.name.partition("/")
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name, "namespace": namespace}}
        try:
            path = f"/api/v1/namespaces/{namespace}/pods/{name}/eviction"
            self.api.send("create", path, {**body, "deleteOptions": {"preconditions": {"uid": pod.uid}}})
        except KubectlError as error:
            if error.status not in (TOO_MANY_REQUESTS, NOT_FOUND, CONFLICT):
                raise
            return error.status != TOO_MANY_REQUESTS
        self.done.append(pod.name)
        return True
