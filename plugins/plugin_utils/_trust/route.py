"""The steps from where a rotation stands to where this run ends, forwards or back."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import CLIENTS, DROP, SERVERS, START, TRUST
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Stage
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import (
    Seen,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.state import RETURN, Rotation
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import TOKEN_JOB, Wishes

SHARE = 0.1  # of the workers, whose kubelets restart together


def _step(name: str, level: int = START, **more: Any) -> dict[str, Any]:
    return {"step": name, "level": level, **more}


@dataclass
class Route:
    wishes: Wishes
    rotation: Rotation
    hosts: Sequence[Seen]  # those that take part
    asks: str  # the control plane that talks to the API
    target: int

    def __post_init__(self) -> None:
        self.levels = {name: record.level for name, record in self.rotation.records.items()}
        self.core = [host.name for host in sorted(self.hosts, key=lambda host: bool(host.server)) if host.is_core]
        self.workers = [host.name for host in self.hosts if not host.is_core]

    def stages(self, unprepared: Sequence[str]) -> Iterator[Stage]:
        """A worker may share a credential with a member of etcd, so it gets none before the members have theirs."""
        for hosts in (self.core, self.workers):
            lacking = [name for name in hosts if name in unprepared]
            yield Stage.together("Store the new keys beside the old", lacking, "step", _step("prepare"))
        if self.rotation.is_return:
            yield from self._returning()
            return
        for host in (host for host in self.hosts if host.is_unfinished and not self._is_down):
            step = _step("move", self.levels[host.name])
            yield Stage.in_turn("Complete the step that was interrupted", [host.name], "step", step)
        yield from self._back() if self.wishes.rollback else self._forward()
        if self.target in (START, DROP):
            yield from self._finishing()

    @property
    def _is_down(self) -> bool:
        return bool(self.rotation.expired) and DROP not in self.levels.values()

    def _forward(self) -> Iterator[Stage]:
        lowest, first = min(self.levels[name] for name in self.core), TRUST
        if DROP in self.levels.values():
            first = DROP
        elif self._is_down:
            title, step = "Put all that is new in place at once, since the cluster is down", _step("force", SERVERS)
            for hosts in (self.core, self.workers):
                yield Stage.together(title, [name for name in hosts if name in self._behind(SERVERS)], "step", step)
            yield Stage.together("Wait until the API answers", [self.asks], "step", _step("wait"))
            self.levels, lowest = dict.fromkeys(self.levels, SERVERS), SERVERS
        # In one step, so that no pod on such a node starts between two, and keeps a certificate that goes.
        yield self._move("Catch up with the control planes", self._behind(lowest) if not self._is_down else [], lowest)
        self.levels = {name: max(level, lowest) for name, level in self.levels.items()}
        for level in range(first, self.target + 1):
            stage = f"Stage {level}, {self.wishes.stage(level)}"
            yield self._move(f"{stage}: change the files, and restart what reads them", self._behind(level), level)
            if level >= lowest:
                yield self._api(f"{stage}: update the controller's files", "controller", level)
            if level in (TRUST, DROP):
                yield self._api(f"{stage}: publish what is trusted", "publish", level)
            if self.wishes.job == TOKEN_JOB:
                yield from self._tokens(stage, level) if level == SERVERS else ()
            elif level in (TRUST, CLIENTS):
                purpose, what = ("trust", "the CA") if level == TRUST else ("clients", "a node's certificate")
                yield self._api(f"{stage}: restart the pods that read {what}", "pods", level, purpose=purpose)

    def _behind(self, level: int) -> list[str]:
        unfinished = [host.name for host in self.hosts if host.is_unfinished and self._is_down and level == SERVERS]
        return [name for name, reached in self.levels.items() if reached < level or name in unfinished]

    def _back(self) -> Iterator[Stage]:
        highest = max(self.levels.values())
        for level in range(max(highest - 1, min(highest, TRUST)), self.target - 1, -1):
            stage = f"Undo {self.wishes.stage(level + 1)}"
            if level == START:
                yield self._api(f"{stage}: forget which pods were restarted", "forget", level)
            ahead = [name for name, reached in self.levels.items() if reached > level]
            yield self._move(f"{stage}: change the files, and restart what reads them", ahead, level)
            yield self._api(f"{stage}: update the controller's files", "controller", level)
            if level == START:
                yield self._api(f"{stage}: publish what is trusted", "publish", level)
            elif level == TRUST and self.wishes.job == TOKEN_JOB:
                yield from self._tokens(stage, level)
            elif level == TRUST:
                title = f"{stage}: restart the pods that read a node's certificate"
                yield self._api(title, "pods", level, purpose="clients")

    def _tokens(self, stage: str, level: int) -> Iterator[Stage]:
        nodes = list(self.levels)
        yield Stage(f"{stage}: have each pod's token renewed", self._batches(nodes), "step", _step("tokens", level))
        yield self._api(f"{stage}: renew the token Secrets", "legacy", level)
        yield self._api(f"{stage}: restart the pods that keep a token", "pods", level, purpose="clients")
        yield self._api(f"{stage}: give programs a minute to read their new tokens", "linger", level)

    def _returning(self) -> Iterator[Stage]:
        """A worker with another record has only a finished rotation's leftovers."""
        strays = list(self.rotation.records)
        moved = [name for name in strays if self.rotation.records[name].id.startswith(RETURN)]
        yield Stage.together("Bring them under the cluster's CAs", moved, "step", _step("move", DROP))
        if self.rotation.own:
            yield self._api("Update the controller's files", "controller", DROP)
        yield self._api("Restart their pods that read the CA", "pods", DROP, purpose="trust")
        yield self._api("Forget which pods were restarted", "forget", DROP)
        yield Stage.together("Delete their old keys", strays, "step", _step("finish"))

    def _finishing(self) -> Iterator[Stage]:
        if self.target == DROP:
            yield Stage.together("Prove that the old credentials are refused", [*self.levels], "step", _step("prove"))
            yield self._api("Forget which pods were restarted", "forget", DROP)
        for hosts in (self.workers, self.core):
            yield Stage.together("Delete the keys that are no longer trusted", hosts, "step", _step("finish"))

    def _move(self, title: str, hosts: Sequence[str], level: int) -> Stage:
        return Stage(title, self._batches(hosts), "step", _step("move", level))

    def _batches(self, hosts: Sequence[str]) -> list[list[str]]:
        workers, size = [name for name in self.workers if name in hosts], math.ceil(len(self.workers) * SHARE) or 1
        return [[name] for name in self.core if name in hosts] + [
            workers[start : start + size] for start in range(0, len(workers), size)
        ]

    def _api(self, title: str, name: str, level: int, **more: Any) -> Stage:
        return Stage.together(title, [self.asks], "step", _step(name, level, **more))
