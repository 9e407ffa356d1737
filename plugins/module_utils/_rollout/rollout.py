"""One node's step in a rolling change: check the others, write, restart, wait, and undo if it does not come up."""

from __future__ import annotations

import functools
import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Collection, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import (
    STEADY_SECONDS,
    Components,
    CrashLoopError,
)
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.journal import Journal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.pods import Pods, probe_seconds


@dataclass(frozen=True)
class File:
    path: str
    content: str
    component: str = ""  # what reads it when it starts
    mode: str = "0600"  # if it is new
    watched: bool = False  # the kubelet sees the change, and restarts the component by itself


class Rollout:
    def __init__(
        self, files: Sequence[File], journal: Journal, components: Components, pods: Pods, timeout: float
    ) -> None:
        self.changes = [file for file in files if read(file.path) != file.content]
        self.restart = ({file.component for file in self.changes} | journal.restart) - {""}
        self.journal = journal
        self.components = components
        self.pods = pods
        self.timeout = timeout
        self.may_cut_pods_off = True  # then a restarted kubelet gets the time to find that out
        self.warnings: list[str] = []

    @property
    def needed(self) -> bool:
        return bool(self.changes or self.restart)

    def run(self, other_servers: Sequence[str]) -> None:
        for server in other_servers if self.restart else ():
            try:
                persist(functools.partial(self.components.require_ready, server), min(self.timeout, 60))
            except NodeError as error:
                raise NodeError(
                    f"The API server at {server} is not ready, so this node was left as it is: {error}. "
                    "Mend that one, then run this again."
                ) from None
        for name in sorted(self.restart.intersection(self.components.etcd)):
            self.components.etcd[name].require_spare(min(self.timeout, 60))
            self.components.etcd[name].hand_over()
        watch = self._note_ready_pods(other_servers) if self.restart else 0
        since = time.time()
        try:
            by_hand = self._write()
            self.components.hurry(self.restart - by_hand, since)
            self._take_up(by_hand, since, watch)
        except (NodeError, OSError, CrashLoopError) as error:
            raise NodeError(self._undo(str(error), since)) from None
        self.journal.close()

    def force(self) -> None:
        """For a cluster that is down, where no node comes up before the others have changed too."""
        self._restart(self._write())
        self.journal.close()

    def _write(self) -> set[str]:
        """Returns what the kubelet will not restart by itself. A manifest comes last, when all it names is in place."""
        ordered = sorted(self.changes, key=lambda file: file.watched)
        modes = {file.path: int(file.mode, 8) for file in ordered}
        self.journal.apply({file.path: file.content for file in ordered}, modes, self.restart)
        return self.restart - {file.component for file in ordered if file.watched}

    def _restart(self, names: Collection[str]) -> None:
        """In turn, but the members of etcd's two clusters together. Each waits 15 s for its watchers when it stops."""
        with ThreadPoolExecutor() as pool:
            for __, some in itertools.groupby(sorted(names), lambda name: name in self.components.etcd or name):
                list(pool.map(lambda name: persist(functools.partial(self.components.restart, name), 30), some))

    def _note_ready_pods(self, other_servers: Sequence[str]) -> int:
        """Return the seconds for which to watch them. A kubelet that has restarted must probe its pods anew."""
        try:
            ready = self.pods.ready(other_servers)
        except NodeError as error:  # the step may be what mends that
            self.warnings.append(f"{self.components.node}: the pods are not checked in this step: {error}")
            return 0
        self.journal.ready = sorted({*self.journal.ready, *ready})
        own = [pod for pod in ready.values() if pod["spec"].get("nodeName") == self.components.node]
        return probe_seconds(own) if KUBELET in self.restart and self.may_cut_pods_off else 0

    def _take_up(self, by_hand: Collection[str], since: float, watch: float = 0) -> None:
        self._restart(by_hand)
        persist(functools.partial(self.components.require_up, self.restart, since), self.timeout, STEADY_SECONDS)
        time.sleep(watch)
        persist(functools.partial(self.pods.require_ready, self.journal.ready), self.timeout)

    def _undo(self, cause: str, began: float) -> str:
        logs = {name: self.components.last_words(name, began).strip() for name in sorted(self.restart)}
        story = f"It did not come up with the new settings: {cause}."
        story += "".join(f" The log of {name} ends: {log}" for name, log in logs.items() if log)
        since = time.time()
        self.journal.undo()
        self.components.retired.clear()
        try:
            self._take_up(self.restart, since)
        except NodeError as error:
            return f"{story} The old files are back, but it is still not up: {error}. Mend it, then run this again."
        self.journal.close()
        return f"{story} The old files are back, and it is healthy. Correct the cause, then run this again."
