"""The steps of a replacement on one host. Each can be repeated."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Callable, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._recovery import pointers, quorum, retire
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.step import Step


@dataclass
class Steps:
    step: Step
    attempt: str
    parts: Sequence[str]
    leaving: Mapping[str, Sequence[str]]
    nodes: Sequence[str]
    addresses: Sequence[str]
    flags: Mapping[str, str]
    snapshot: str
    warnings: list[str] = field(default_factory=list)

    def run(self, name: str) -> None:
        layout = self.step.layout
        if name == "kubeconfigs":
            components = Components.of(layout)
            pointers.revive(components, self.step.timeout)
            self._roll(name, lambda: pointers.kubeconfigs(layout, self.addresses, components.server))
        elif name == "flags":
            self._roll(name, lambda: pointers.etcd_flags(layout, self.flags))
        else:
            with lock.step(self.step.lock):
                getattr(self, f"_{name}")()

    def _roll(self, name: str, files: Callable[[], Sequence[File]]) -> None:
        with self.step.rolling(f"recovery-{name}", files) as rollout:
            if rollout.needed:
                rollout.run(self.step.other_servers)
        self.warnings += rollout.warnings

    def _quorum(self) -> None:
        for member in (member for member in kinds.members(self.step.layout) if member.cluster in self.parts):
            snapshot = self.snapshot if member.cluster == MAIN else ""
            if not quorum.regain(member, self.attempt, snapshot, self.step.timeout):
                self.warnings.append("This etcd cannot move its revision on. Restart every pod that watches the API.")

    def _evict(self) -> None:
        for member in kinds.members(self.step.layout):
            quorum.evict(member, self.leaving[member.cluster])

    def _retire(self) -> None:
        retire.retire(self.step.layout, self.parts, self.attempt)

    def _forget(self) -> None:
        server = Components.of(self.step.layout).server
        pointers.forget(Kubectl.of_node(self.step.layout, server, 60), self.nodes, self.addresses, server)

    def _upload(self) -> None:
        layout = self.step.layout
        files = f"--config={layout.kubeadm_config}", f"--kubeconfig={layout.kubeconfig()}"
        Host(layout).run("kubeadm", "init", "phase", "upload-config", "kubeadm", *files)
