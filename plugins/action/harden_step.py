"""See modules/harden_step.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster import node_files
from ansible_collections.sprayguard.core.plugins.plugin_utils._harden.encryption import reading_config
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.rendering import RenderingAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import node_keys
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(RenderingAction):
    _VALID_ARGS = frozenset({"part", "read_only"})

    def act(self) -> dict[str, Any]:
        part = self.args["part"]
        view = self.scope(part)
        files = list(self.rendered(part, view))
        for file in (file for file in files if file.is_staged and self.args.get("read_only")):
            file.content = self._reading_config(file.path, view) or file.content
        options = {**self.node_options, **view["_rendered_rollout"], "timeout": view["harden_timeout"]}
        return self.module("rollout", {**options, "name": part, "files": [file.for_rollout() for file in files]})

    def _reading_config(self, path: str, view: Scope) -> str | None:
        paths = {"encryption": path, "manifest": self.layout.manifest()}
        node = node_keys.parse_answer(self.name, paths, self.shell(node_files.probe_script(paths)))
        if node.fault or node.encryption_fault:
            raise RefusalError(f"{node.name}: {node.fault or f'{path} {node.encryption_fault}'}. Run preflight.yml.")
        names = ("kube_encryption_resources", "kube_encryption_algorithm", "kube_encrypt_token")
        return reading_config(node, *(view[name] for name in names))
