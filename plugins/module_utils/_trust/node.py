"""The steps of a rotation on one host. Each can be repeated."""

from __future__ import annotations

import contextlib
import functools
import os
from dataclasses import dataclass, field
from typing import Callable, Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._layout import CONTROLLER_MANAGER, KUBELET
from ansible_collections.sprayguard.core.plugins.module_utils._pki.served import require_served
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File, Rollout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import Step
from ansible_collections.sprayguard.core.plugins.module_utils._trust import files, tokens
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import CLIENTS, TOKENS, depends_on
from ansible_collections.sprayguard.core.plugins.module_utils._trust.places import Places, signer_file


@dataclass
class Node:
    step: Step
    kit: Kit
    places: Places
    warnings: list[str] = field(default_factory=list)

    def move(self, level: int, is_forced: bool = False) -> None:
        """To a level, from any other. With `is_forced` it waits for nothing, and undoes nothing."""
        layout, members = self.step.layout, kinds.members(self.step.layout)
        with self._rolling(lambda: files.wanted(self.kit, self.places, level)) as rollout:
            rollout.restart |= files.readers(self.places, rollout.changes)
            if is_forced:
                rollout.force()
                return
            if rollout.needed:
                rollout.run(self.step.other_servers)
            for member in members:
                member.take_up_certificates()
        for member in members:
            persist(member.require_served, self.step.timeout)
        if server := rollout.components.server:
            served = f"{layout.cert_dir}/apiserver.crt"
            persist(functools.partial(require_served, server, served, layout.ca), self.step.timeout)

    def renew_tokens(self, level: int) -> None:
        """A kubelet that starts asks for a new token for each pod, and the controller manager for each controller."""
        layout, authority = self.step.layout, self.kit.required().authorities[TOKENS]
        retired = authority.old[0] if level >= CLIENTS else authority.new

        def require_none() -> None:
            if left := tokens.mounted(layout, retired):
                raise NodeError(f"{left[0]} still holds a token of the other key. Delete its pod, and run this again")

        with self._rolling(list) as rollout:
            rollout.restart |= {KUBELET} if tokens.mounted(layout, retired) else set()
            rollout.restart |= {CONTROLLER_MANAGER} if layout.is_control_plane else set()
            if rollout.needed:
                rollout.run(self.step.other_servers)
        persist(require_none, self.step.timeout)

    def finish(self) -> None:
        """Delete the keys that are no longer trusted, and the record last."""
        layout, places = self.step.layout, self.places
        with lock.step(self.step.lock):
            record = self.kit.required()
            dropped = record.dropped(record.level)
            everything = [block for some in places.blocks.values() for block in some]
            dead = {block.key for block in everything if depends_on(block, dropped)} - {None}
            for path in places.spare:
                if dead & {block.key for block in places.blocks[path]}:
                    put(path, None)
            for path, command in places.stores.items():
                if record.anchors.keys() & places.blocks.get(os.path.realpath(path), ()):
                    run(*command, env={**os.environ, "PATH": f"{os.environ['PATH']}:/usr/sbin:/sbin"})
            put(signer_file(layout), None)
            self.kit.remove()
        left = [
            path
            for path, some in places.blocks.items()
            if os.path.exists(path) and any(block.is_private and block.key in dead for block in some)
        ]
        if left:
            self.warnings.append(
                f"{layout.host}: these hold a key that the cluster no longer accepts. Delete them, or keep them as "
                f"you keep backups: {', '.join(sorted(set(map(os.path.dirname, left))) if left[5:] else left)}"
            )

    @contextlib.contextmanager
    def _rolling(self, wanted: Callable[[], Sequence[File]]) -> Iterator[Rollout]:
        is_node = os.path.exists(self.step.layout.kubeconfig(KUBELET))
        with self.step.rolling(self.kit.job, wanted, is_node) as rollout:
            rollout.may_cut_pods_off = False
            yield rollout
        self.warnings += rollout.warnings if is_node else []
