"""What the modules that change a node have in common: their arguments, the lock, and how they fail."""

from __future__ import annotations

import contextlib
import os
from dataclasses import dataclass
from typing import Any, Callable, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET, NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.journal import Journal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.pods import Pods
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File, Rollout

LAYOUT = {"layout": {"type": "dict"}}
NODE = {
    **LAYOUT,
    "node": {"type": "str"},
    "bin_dir": {"type": "path"},
    "config_dir": {"type": "path"},
    "manifest_dir": {"type": "path"},
    "kubelet_health": {"type": "str"},
    "lock": {"type": "str", "default": ""},
    "timeout": {"type": "int", "default": 300},
    "ignored_pods": {"type": "list", "elements": "str", "default": []},
}
ROLLING = {
    **NODE,
    "server": {"type": "str", "default": ""},
    "other_servers": {"type": "list", "elements": "str", "default": []},
}


@dataclass(frozen=True)
class Step:
    layout: NodeLayout
    lock: str = ""
    timeout: int = 300
    ignored_pods: Sequence[str] = ()
    server: str = ""
    other_servers: Sequence[str] = ()
    probes: bool = False

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> Step:
        names = ("lock", "timeout", "ignored_pods", "server", "other_servers", "probes")
        return cls(NodeLayout.of(params), **{name: params[name] for name in names if name in params})

    @contextlib.contextmanager
    def rolling(self, name: str, files: Callable[[], Sequence[File]], is_node: bool = True) -> Iterator[Rollout]:
        """Under the lock, the rollout of `files`, and of what a killed step of this name has left."""
        with lock.step(self.lock):
            if is_node and not os.path.exists(self.layout.kubeconfig(KUBELET)):
                raise NodeError(
                    "This node has not joined the cluster. Take it out of the inventory until this is done."
                )
            journal = Journal(self.layout.journal(name))
            parts = Components.of(self.layout, self.server, self.probes)
            rollout = Rollout(files(), journal, parts, Pods(parts, self.ignored_pods), self.timeout)
            rollout.restart |= manifests.mounting(self.layout.manifest_dir, [file.path for file in rollout.changes])
            yield rollout
