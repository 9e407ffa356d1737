"""A node's programs, units and static pods."""

from __future__ import annotations

import contextlib
import json
import os
from dataclasses import dataclass
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout

GRACE_SECONDS = 3  # for requests under way; an API server would wait a minute for its watches


@dataclass(frozen=True)
class Host:
    layout: NodeLayout

    def run(self, program: str, *args: str) -> str:
        """One that Kubespray installs."""
        return run(self.layout.program(program), *args)

    def unit_property(self, unit: str, name: str) -> str:
        return run("systemctl", "show", f"--property={name}", "--value", unit).strip()

    def unit_user(self, unit: str) -> int | None:
        """Of its process, if there is one."""
        with contextlib.suppress(FileNotFoundError):
            return os.stat(f"/proc/{self.unit_property(unit, 'MainPID') or 0}").st_uid
        return None

    def restart_unit(self, unit: str) -> None:
        run("systemctl", "daemon-reload")
        run("systemctl", "restart", unit, timeout=300)

    def start_unit(self, unit: str) -> None:
        """Now and at every boot, without waiting for it."""
        run("systemctl", "daemon-reload")
        run("systemctl", "enable", unit)
        run("systemctl", "start", "--no-block", unit)

    def stop_unit(self, unit: str) -> None:
        """A wiped host may not know it."""
        if self.unit_property(unit, "ActiveState") not in ("inactive", "failed"):
            run("systemctl", "stop", unit)

    def crictl(self, *args: str) -> str:
        return self.run("crictl", "--timeout=60s", *args)

    def containers(self, pod: str, *args: str) -> list[dict[str, Any]]:
        """Of a static pod, the newest first."""
        return list(json.loads(self.crictl("ps", self._label(pod), "--output=json", *args))["containers"])

    def stop_container(self, container: str) -> None:
        self.crictl("stop", f"--timeout={GRACE_SECONDS}", container)

    def stop_pod(self, pod: str) -> None:
        """A kubelet that runs starts it again, and, since its sandbox is gone, with no back-off."""
        for container in self.containers(pod):
            self.stop_container(container["id"])
        for sandbox in self.crictl("pods", self._label(pod), "--quiet").split():
            self.crictl("rmp", "--force", sandbox)

    def _label(self, pod: str) -> str:
        return f"--label=io.kubernetes.pod.name={pod}-{self.layout.node_name}"
