"""Restarting a node's components, and telling whether they came up."""

from __future__ import annotations

import contextlib
import http.client
import json
import re
import time
from dataclasses import dataclass, field
from typing import Any, Collection

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EtcdMember
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests, probes
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._layout import (
    API_SERVER,
    CONTROL_PLANE,
    KUBELET,
    RUNTIME,
    NodeLayout,
)

STEADY_SECONDS = 3
NOTICE_SECONDS = 1  # for the kubelet to see a new manifest
RETRIES = 2
_UID = "io.kubernetes.pod.uid"


class CrashLoopError(Exception):
    """No NodeError, so that nothing waits on. Without its API server a node turns NotReady, and loses its pods."""


def _born(container: dict[str, Any]) -> float:
    return int(container["createdAt"]) / 1e9


@dataclass
class Components:
    host: Host
    server: str  # this node's own API server; a worker has none
    # Whether a pod counts only once its probes pass. That takes longer, and matters only if a flag has changed.
    probes: bool = False
    retired: set[str] = field(default_factory=set)  # the uids of static pods whose manifests were replaced

    @classmethod
    def of(cls, layout: NodeLayout, server: str = "", probes: bool = False) -> Components:
        manifest = read(layout.manifest()) or ""
        return cls(Host(layout), server or (manifest and manifests.server(manifest)), probes)

    @property
    def layout(self) -> NodeLayout:
        return self.host.layout

    @property
    def node(self) -> str:
        return self.layout.node_name

    @property
    def etcd(self) -> dict[str, EtcdMember]:
        return {member.name: member for member in kinds.members(self.layout)}

    def containers(self, name: str, *args: str) -> list[dict[str, Any]]:
        """Without the sidecars of the control plane's pods."""
        found = self.host.containers(name, *args)
        return [item for item in found if item["metadata"]["name"] == name or name not in CONTROL_PLANE]

    def restart(self, name: str) -> None:
        if name in (KUBELET, RUNTIME):
            self.host.restart_unit(name)
        elif name in self.etcd:
            self.etcd[name].restart()
        else:
            self.host.stop_pod(name)

    def hurry(self, names: Collection[str], since: float) -> None:
        """End the old containers of replaced manifests. The kubelet would give an API server 30 s for that."""
        time.sleep(NOTICE_SECONDS if names else 0)
        with contextlib.suppress(NodeError):  # the kubelet was quicker
            for item in [item for name in sorted(names) for item in self.containers(name) if _born(item) < since]:
                self.retired.add(item["labels"][_UID])
                self.host.stop_container(item["id"])

    def require_ready(self, server: str) -> None:
        if Kubectl.of_node(self.layout, server).raw("/readyz").strip() != "ok":
            raise NodeError(f"{server}/readyz does not say ok")

    def require_up(self, names: Collection[str], since: float) -> None:
        """Each was started after `since`, and is ready."""
        for name in sorted(names):
            if name == KUBELET:
                self._require_kubelet()
            elif name == RUNTIME:
                self.host.crictl("info")
            elif name in self.etcd:
                if self.etcd[name].is_pod:  # the kubelet takes a moment to see a new manifest
                    self._require_pod(name, since)
                self.etcd[name].require_quorum()
            else:
                self._require_pod(name, since)

    def require_all_up(self, is_node: bool) -> None:
        self.require_up([*self.etcd, *[KUBELET] * is_node, *CONTROL_PLANE * self.layout.is_control_plane], 0)

    def _require_pod(self, name: str, since: float) -> None:
        fresh = [item for item in self.containers(name) if _born(item) >= since]
        running = [item for item in fresh if item["labels"][_UID] not in self.retired]
        if not running and name == API_SERVER and self.retired:
            ended = [item for item in self.containers(name, "--all") if item["labels"][_UID] not in self.retired]
            if any(_born(item) >= since and item["metadata"].get("attempt", 0) >= RETRIES for item in ended):
                raise CrashLoopError(f"{name} has ended {RETRIES + 1} times")
        if not running:
            raise NodeError(f"no new {name} is running")
        if name not in CONTROL_PLANE:
            return
        self.require_ready(self.server)
        if self.probes:
            self._require_probes(name, running[0])

    def _require_probes(self, name: str, container: dict[str, Any]) -> None:
        # After its own API server was away, a kubelet takes up to a minute to report. It knows sooner.
        for path in (
            f"namespaces/kube-system/pods?fieldSelector=spec.nodeName={self.node}",
            f"nodes/{self.node}/proxy/pods",
        ):
            pods = Kubectl.of_node(self.layout, self.server).page(f"/api/v1/{path}")["items"] or []
            statuses = [status for pod in pods for status in pod["status"].get("containerStatuses", [])]
            if any(status["ready"] and status.get("containerID", "").endswith(container["id"]) for status in statuses):
                return
        # For a replaced API server, it has no status at all until it has reconnected, but it shows the probes.
        own = [pod for pod in pods if pod["metadata"]["uid"] == container["labels"][_UID]]
        if name != API_SERVER or not own:
            raise NodeError(f"{name} is running, but not ready")
        probes.require_answers(next(item for item in own[0]["spec"]["containers"] if item["name"] == name))

    def _require_kubelet(self) -> None:
        connection = http.client.HTTPConnection(self.layout.kubelet_health, timeout=5)
        try:
            connection.request("GET", "/healthz")
            if connection.getresponse().status != http.client.OK:
                raise NodeError("the kubelet says that it is not healthy")
        except (OSError, http.client.HTTPException) as error:
            raise NodeError(f"the kubelet does not answer at {self.layout.kubelet_health}: {error}") from None
        finally:
            connection.close()
        # A kubelet that its address filter cuts off still calls itself healthy, and a worker has no kubectl.
        found = re.search(r"server: \S+:(\d+)", read(self.layout.kubeconfig(KUBELET)) or "")
        port = found.group(1) if found else "443"
        pid = self.host.unit_property(KUBELET, "MainPID")
        if f"pid={pid}," not in run("ss", "-tnp", "state", "established", f"dport = :{port}"):
            raise NodeError("the kubelet has no connection to the API server")

    def last_words(self, name: str, since: float = 0) -> str:
        """The end of a component's log, to say why it is not up. A pod's next attempt may have begun."""
        try:
            if name in (KUBELET, RUNTIME) or (name in self.etcd and not self.etcd[name].is_pod):
                return run("journalctl", f"--unit={name}", "--lines=40", "--output=cat", "--priority=0..6")[-600:]
            ended = [item for item in self.containers(name, "--state=exited") if _born(item) >= since]
            path = ended and json.loads(self.host.crictl("inspect", ended[0]["id"]))["status"]["logPath"]
            return (read(path) or "")[-600:] if path else ""
        except NodeError:
            return ""
