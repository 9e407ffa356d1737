"""What the modules that restart a node's components have in common: their arguments, and what is made of those."""

from __future__ import annotations

import os
from typing import Any, Callable, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.journal import Journal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.pods import Pods
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File, Rollout

NODE = {
    "node": {"type": "str", "required": True},
    "bin_dir": {"type": "path", "required": True},
    "config_dir": {"type": "path", "required": True},
    "manifest_dir": {"type": "path", "required": True},
    "kubelet_health": {"type": "str", "default": "127.0.0.1:10248"},
    "lock": {"type": "str", "default": ""},
    "timeout": {"type": "int", "default": 300},
    "ignored_pods": {"type": "list", "elements": "str", "default": []},
}
ROLLING = {
    **NODE,
    "server": {"type": "str", "default": ""},
    "other_servers": {"type": "list", "elements": "str", "default": []},
}


def node_name(params: Mapping[str, Any]) -> str:
    return str(params["node"] or os.uname().nodename).lower()


def components(params: Mapping[str, Any]) -> Components:
    manifest = read(os.path.join(params["manifest_dir"], "kube-apiserver.yaml")) or ""
    server = params.get("server") or (manifest and manifests.server(manifest))
    folders = params["bin_dir"], params["config_dir"]
    return Components(node_name(params), *folders, server, params["kubelet_health"], params.get("probes", False))


def journal_path(config_dir: str, name: str) -> str:
    return os.path.join(config_dir, "sprayguard", f"rollout-{name}.json")


def prepare(params: Mapping[str, Any], name: str, files: Callable[[], Sequence[File]]) -> Rollout:
    if not os.path.exists(os.path.join(params["config_dir"], "kubelet.conf")):
        raise NodeError("This node has not joined the cluster. Take it out of the inventory until this is done.")
    journal = Journal(journal_path(params["config_dir"], name))
    parts = components(params)
    rollout = Rollout(files(), journal, parts, Pods(parts, params["ignored_pods"]), params["timeout"])
    rollout.restart |= manifests.mounting(params["manifest_dir"], [file.path for file in rollout.changes])
    return rollout
