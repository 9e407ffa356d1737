"""See modules/harden_step.py."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster import node_files
from ansible_collections.sprayguard.core.plugins.plugin_utils._harden.encryption import reading_config
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import node_keys
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import source
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

ROLES = {"kubelet": "kubernetes/node", "control_plane": "kubernetes/control-plane"}
USUAL = {"component": "kube-apiserver", "mode": "0640"}


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"part", "read_only"})

    def act(self) -> dict[str, Any]:
        part = self.args["part"]
        defaults = source.role_variables(self._loader, ROLES[part])
        self._view = Scope(
            self._loader, {**defaults, **self.variables, "_harden_kubelet_unit": self.layout.unit(KUBELET)}
        )
        options = {**self.node_options, **self._view["_harden_rollout"], "name": part, "files": list(self._files(part))}
        return self.module("rollout", options)

    def _files(self, part: str) -> Iterator[dict[str, str]]:
        for file in self._view[f"_harden_{part}_files"]:
            if not boolean(file.get("when", True), strict=False):
                continue
            if "value" in file:
                text = "{{ " + file["value"] + " | to_nice_yaml(indent=2, sort_keys=false) }}"
            else:
                text = source.template_text(ROLES[part], file["template"])
            content = self._view.file(text)
            if file.get("staged") and self.args.get("read_only"):
                content = self._reading_config(file["path"]) or content
            yield {"path": file["path"], "content": content, **{key: file.get(key, USUAL[key]) for key in USUAL}}

    def _reading_config(self, path: str) -> str | None:
        paths = {"encryption": path, "manifest": self.layout.manifest()}
        node = node_keys.parse_answer(self.name, paths, self.shell(node_files.probe_script(paths)))
        if node.fault or node.encryption_fault:
            raise RefusalError(f"{node.name}: {node.fault or f'{path} {node.encryption_fault}'}. Run preflight.yml.")
        names = ("kube_encryption_resources", "kube_encryption_algorithm", "kube_encrypt_token")
        return reading_config(node, *(self._view[name] for name in names))
