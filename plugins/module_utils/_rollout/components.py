"""Restarting a node's components, and telling whether they came up."""

from __future__ import annotations

import http.client
import json
import os
import re
from dataclasses import dataclass
from typing import Any, Collection

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._kube.manifests import COMPONENTS

KUBELET = "kubelet"
STEADY_SECONDS = 3
GRACE_SECONDS = 3  # for requests under way; an API server would wait a minute for its watches


@dataclass
class Components:
    node: str
    bin_dir: str
    config_dir: str
    server: str  # this node's own API server; a worker has none
    kubelet_health: str  # address:port
    # Whether a pod counts only once its probes pass. That takes 20 s more, and matters only if a flag has changed.
    probes: bool = True

    def kubectl(self, server: str, timeout: int = 10) -> Kubectl:
        binary, kubeconfig = os.path.join(self.bin_dir, "kubectl"), os.path.join(self.config_dir, "admin.conf")
        return Kubectl(binary, kubeconfig, server=server, timeout=timeout, attempts=1)

    def crictl(self, *args: str) -> str:
        return run(os.path.join(self.bin_dir, "crictl"), "--timeout=60s", *args)

    def containers(self, name: str, *args: str) -> list[dict[str, Any]]:
        """This node's containers of a static pod, the newest first."""
        listed = self.crictl("ps", f"--label=io.kubernetes.pod.name={name}-{self.node}", "--output=json", *args)
        found = json.loads(listed)["containers"]
        return [item for item in found if item["metadata"]["name"] == name or name not in COMPONENTS]

    def restart(self, name: str) -> None:
        if name == KUBELET:
            run("systemctl", "daemon-reload")
            run("systemctl", "restart", KUBELET)
            return
        self.stop(name)

    def stop(self, name: str) -> None:
        for container in self.containers(name):
            self.crictl("stop", f"--timeout={GRACE_SECONDS}", container["id"])
        # Without its old sandbox, the kubelet starts it again with no back-off.
        for pod in self.crictl("pods", f"--label=io.kubernetes.pod.name={name}-{self.node}", "--quiet").split():
            self.crictl("rmp", "--force", pod)

    def require_ready(self, server: str) -> None:
        if self.kubectl(server).raw("/readyz").strip() != "ok":
            raise NodeError(f"{server}/readyz does not say ok")

    def require_up(self, names: Collection[str], since: float) -> None:
        """Each was started after `since`, and is ready."""
        for name in sorted(names):
            if name == KUBELET:
                self._require_kubelet()
            else:
                self._require_pod(name, since)

    def _require_pod(self, name: str, since: float) -> None:
        running = [item["id"] for item in self.containers(name) if int(item["createdAt"]) / 1e9 >= since]
        if not running:
            raise NodeError(f"no new {name} is running")
        if name not in COMPONENTS:
            return
        self.require_ready(self.server)
        if not self.probes:
            return
        pod = self.kubectl(self.server).get(f"/api/v1/namespaces/kube-system/pods/{name}-{self.node}")
        statuses = pod["status"].get("containerStatuses", [])
        if not any(status["ready"] and status.get("containerID", "").endswith(running[0]) for status in statuses):
            raise NodeError(f"{name} is running, but not ready")

    def _require_kubelet(self) -> None:
        connection = http.client.HTTPConnection(self.kubelet_health, timeout=5)
        try:
            connection.request("GET", "/healthz")
            if connection.getresponse().status != http.client.OK:
                raise NodeError("the kubelet says that it is not healthy")
        except (OSError, http.client.HTTPException) as error:
            raise NodeError(f"the kubelet does not answer at {self.kubelet_health}: {error}") from None
        finally:
            connection.close()
        # A kubelet that its address filter cuts off still calls itself healthy, and a worker has no kubectl.
        found = re.search(r"server: \S+:(\d+)", read(os.path.join(self.config_dir, "kubelet.conf")) or "")
        port = found.group(1) if found else "443"
        pid = run("systemctl", "show", "--property=MainPID", "--value", KUBELET).strip()
        if f"pid={pid}," not in run("ss", "-tnp", "state", "established", f"dport = :{port}"):
            raise NodeError("the kubelet has no connection to the API server")

    def last_words(self, name: str) -> str:
        """The end of a component's log, to say why it is not up."""
        try:
            if name == KUBELET:
                return run("journalctl", "--unit=kubelet", "--lines=40", "--output=cat", "--priority=0..6")[-600:]
            containers = self.containers(name, "--all")
            if not containers or containers[0]["state"] != "CONTAINER_EXITED":
                return ""
            return (read(json.loads(self.crictl("inspect", containers[0]["id"]))["status"]["logPath"]) or "")[-600:]
        except NodeError:
            return ""
