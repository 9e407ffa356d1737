"""The settings that live in the API: kube-proxy's, and those from which kubeadm joins a control plane."""

from __future__ import annotations

import functools
import json
import math
from dataclasses import dataclass
from typing import Any, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.pods import is_ready

SYSTEM = "/api/v1/namespaces/kube-system"
CONFIG = "config.conf"
BEFORE = "sprayguard.io/before"  # on kube-proxy's ConfigMap: the settings to go back to, while a change is unfinished
SHARE = 0.2
STEADY_SECONDS = 5  # kube-proxy has no probe, so it counts as ready until it crashes


def _config_map(kubectl: Kubectl, name: str) -> dict[str, Any]:
    found = kubectl.afresh().items(f"{SYSTEM}/configmaps", fieldSelector=f"metadata.name={name}")
    return found[0] if found else {"metadata": {}, "data": {}}


def _started(pod: Mapping[str, Any]) -> str:
    states = [status["state"].get("running", {}) for status in pod["status"].get("containerStatuses", ())]
    return str(max([pod["metadata"]["creationTimestamp"], *(state.get("startedAt", "") for state in states)]))


def look(kubectl: Kubectl) -> dict[str, Any]:
    proxy, config = Proxy(kubectl), _config_map(kubectl, "kube-proxy")
    return {
        "nodes": kubectl.digests("/api/v1/nodes", lambda node: node["metadata"]["name"], {}),
        "stored": _config_map(kubectl, "kubeadm-config")["data"].get("ClusterConfiguration", ""),
        "proxy": config["data"].get(CONFIG, ""),
        "proxy_behind": [pod["spec"].get("nodeName", "") for pod in proxy.behind(config)],
        "proxy_unfinished": BEFORE in config["metadata"].get("annotations", {}),
    }


@dataclass(frozen=True)
class Proxy:
    kubectl: Kubectl
    timeout: float = 0
    lock: str = ""

    def pods(self) -> list[dict[str, Any]]:
        return self.kubectl.afresh().items(f"{SYSTEM}/pods", labelSelector="k8s-app=kube-proxy")

    def behind(self, config: Mapping[str, Any]) -> list[dict[str, Any]]:
        """The pods that started before the settings last changed."""
        owners = config["metadata"].get("managedFields", ())
        times = [one.get("time", "") for one in owners if f"f:{CONFIG}" in one["fieldsV1"].get("f:data", {})]
        return [pod for pod in self.pods() if _started(pod) < max(times, default="")]

    def change(self, text: str) -> None:
        """One pod first, then a fifth at a time. If one does not stay up, all go back."""
        config = _config_map(self.kubectl, "kube-proxy")
        before = config["metadata"].get("annotations", {}).get(BEFORE, config["data"][CONFIG])
        self._patch({"metadata": {"annotations": {BEFORE: before}}}, "sprayguard-note")
        self._patch({"data": {CONFIG: text}})
        nodes, touched = sorted(pod["spec"].get("nodeName", "") for pod in self.pods()), []
        size = math.ceil(len(nodes) * SHARE) or 1
        try:
            for batch in [nodes[:1], *(nodes[start : start + size] for start in range(1, len(nodes), size))]:
                touched += batch
                self._restart(batch)
        except NodeError as error:
            lock.require_held(self.lock)
            self._patch({"data": {CONFIG: before}})
            self._restart(nodes if BEFORE in config["metadata"].get("annotations", {}) else touched)
            self._patch({"metadata": {"annotations": {BEFORE: None}}}, "sprayguard-note")
            raise NodeError(
                f"kube-proxy did not come up with the new settings: {error}. The old ones are back, and it is healthy. "
                "Correct the cause, then run this again."
            ) from None
        self._patch({"metadata": {"annotations": {BEFORE: None}}}, "sprayguard-note")

    def _patch(self, body: Mapping[str, Any], manager: str = "sprayguard") -> None:
        """The API keeps one time for all of a manager's fields, so the note has a manager of its own."""
        target = "configmap", "kube-proxy", "--namespace=kube-system", f"--field-manager={manager}"
        self.kubectl.afresh().run("patch", *target, "--type=merge", f"--patch={json.dumps(body)}")

    def _restart(self, nodes: Sequence[str]) -> None:
        lock.require_held(self.lock)
        old = {pod["metadata"]["name"] for pod in self.pods() if pod["spec"].get("nodeName") in nodes}
        if old:
            words = "delete", "pod", "--namespace=kube-system", "--wait=false", "--ignore-not-found"
            self.kubectl.afresh().run(*words, *old)
        persist(functools.partial(self._require_up, nodes, old), self.timeout, STEADY_SECONDS)

    def _require_up(self, nodes: Sequence[str], old: set[str]) -> None:
        new = {pod["spec"].get("nodeName"): pod for pod in self.pods() if pod["metadata"]["name"] not in old}
        for node in nodes:
            if node not in new or not is_ready(new[node]):
                raise NodeError(f"its pod on {node} is not ready")
