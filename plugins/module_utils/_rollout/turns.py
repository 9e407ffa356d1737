"""Taking a node out of service and putting it back, as the API sees it. A node that others cordoned stays cordoned."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import STEADY_SECONDS
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.pods import MOST_NAMED, is_ready

MARK = "sprayguard.io/uncordon"  # the node took pods before a job began, so whichever run ends its turn uncordons it
_WORKLOADS = {"deployments": "Deployment", "statefulsets": "StatefulSet", "daemonsets": "DaemonSet"}


def _node(item: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    info = item["status"].get("nodeInfo", {})
    return item["metadata"]["name"], {
        "is_ready": is_ready(item),
        "is_cordoned": bool(item["spec"].get("unschedulable")),
        "is_marked": MARK in item["metadata"].get("annotations", {}),
        "boot": info.get("bootID", ""),
        "version": info.get("kubeletVersion", ""),
    }


def _workload(kind: str, item: Mapping[str, Any]) -> tuple[str, tuple[int, int]]:
    status, name = item["status"], f"{kind} {item['metadata']['namespace']}/{item['metadata']['name']}"
    if kind == "DaemonSet":
        return name, (status["numberReady"], status["desiredNumberScheduled"])
    return name, (status.get("readyReplicas", 0), item["spec"]["replicas"])


@dataclass(frozen=True)
class Turns:
    kubectl: Kubectl
    timeout: float
    ignored: Sequence[str] = ()  # patterns of pods

    def nodes(self) -> dict[str, dict[str, Any]]:
        return dict(self.kubectl.afresh().digests("/api/v1/nodes", _node, {}))

    def health(self) -> dict[str, Sequence[int]]:
        """Of each node and workload: how much is ready, and how much should be."""
        found: dict[str, Sequence[int]] = {f"Node {name}": (one["is_ready"], 1) for name, one in self.nodes().items()}
        for path, kind in _WORKLOADS.items():
            for name, counts in self.kubectl.afresh().digests(
                f"/apis/apps/v1/{path}", functools.partial(_workload, kind), {}
            ):
                if not any(fnmatchcase(f"{name.partition(' ')[2]}-", pattern) for pattern in self.ignored):
                    found[name] = counts
        return found

    def wait_as_healthy(self, before: Mapping[str, Sequence[int]]) -> None:
        def require() -> None:
            worse = [
                f"{name} has {int(ready)} ready, and had {int(before[name][0])}"
                for name, (ready, wanted) in self.health().items()
                if name in before and ready < min(before[name][0], wanted)
            ]
            if worse:
                raise NodeError(
                    f"The cluster is less healthy than before: {'; '.join(worse[:MOST_NAMED])}. No further node was "
                    "touched. Mend that, or list the pods in rollout_ignore_pods, and run this again."
                )

        persist(require, self.timeout, STEADY_SECONDS)

    def mark(self, names: Sequence[str]) -> None:
        if open_ones := [name for name, one in self.nodes().items() if name in names and not one["is_cordoned"]]:
            self.kubectl.afresh().run("annotate", "--overwrite", "nodes", *open_ones, f"{MARK}=true")

    def drain(self, name: str) -> None:
        """If that fails, it is put back as it was."""
        self.mark([name])
        patient = Kubectl(
            self.kubectl.binary, self.kubectl.kubeconfig, timeout=self.timeout + 30, flags=self.kubectl.flags
        )
        try:
            options = "--ignore-daemonsets", "--delete-emptydir-data", f"--timeout={self.timeout:.0f}s"
            patient.run("drain", name, *options, attempts=1)
        except NodeError as error:
            self.release(name)
            raise NodeError(
                f"{name} could not be drained, and was left running: {error}. Look at its disruption budgets, and at "
                "pods that no workload would make again. To go on without draining, pass -e reboot_drain=false."
            ) from None

    def release(self, name: str, boot: str = "") -> None:
        """With `boot`, only once the node has reported that boot, since the API may still call it ready from before."""

        def require_back() -> None:
            node = self.nodes().get(name)
            if node and not (node["is_ready"] and node["boot"] == boot):
                raise NodeError(
                    f"{name} is not ready since its reboot, and stays cordoned. See `journalctl -u kubelet`."
                )

        if boot:
            persist(require_back, self.timeout)
        persist(functools.partial(self._uncordon, name), self.timeout)

    def _uncordon(self, name: str) -> None:
        if self.nodes().get(name, {}).get("is_marked"):
            self.kubectl.afresh().run("uncordon", name)
            self.kubectl.afresh().run("annotate", "nodes", name, f"{MARK}-")
