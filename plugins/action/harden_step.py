"""See modules/harden_step.py."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.module_utils.parsing.convert_bool import boolean
from ansible.plugins.action import ActionBase
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster import node_files
from ansible_collections.sprayguard.core.plugins.plugin_utils._harden.encryption import reading_config
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import node_keys
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import source

ROLES = {"kubelet": "kubernetes/node", "control_plane": "kubernetes/control-plane"}
USUAL = {"component": "kube-apiserver", "mode": "0640"}


class ActionModule(ActionBase):
    _VALID_ARGS = frozenset({"part", "read_only"})

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        part = self._task.args["part"]
        variables = {**source.role_variables(self._loader, ROLES[part]), **(task_vars or {})}
        self._view = Scope(self._loader, variables)  # a copy of our own would keep its variables for lookups
        options = {
            **self._value("_layout_node | combine(_harden_rollout)"),
            "name": part,
            "files": list(self._files(part)),
        }
        result: dict[str, Any] = self._execute_module("sprayguard.core.rollout", options, task_vars=task_vars)
        result.pop("invocation", None)  # the files hold keys
        return result

    def _value(self, expression: str) -> Any:
        return self._view[expression]

    def _files(self, part: str) -> Iterator[dict[str, str]]:
        for file in self._value(f"_harden_{part}_files"):
            if not boolean(file.get("when", True), strict=False):
                continue
            if "value" in file:
                text = "{{ " + file["value"] + " | to_nice_yaml(indent=2, sort_keys=false) }}"
            else:
                text = source.template_text(ROLES[part], file["template"])
            content = self._view.file(text)
            if file.get("staged") and self._task.args.get("read_only"):
                content = self._reading_config(file["path"]) or content
            yield {"path": file["path"], "content": content, **{key: file.get(key, USUAL[key]) for key in USUAL}}

    def _reading_config(self, path: str) -> str | None:
        paths = {"encryption": path, "manifest": self._value("kube_manifest_dir") + "/kube-apiserver.yaml"}
        answer = self._low_level_execute_command(node_files.probe_script(paths))
        node = node_keys.parse_answer(self._value("inventory_hostname"), paths, answer["stdout"])
        if node.fault or node.encryption_fault:
            raise AnsibleActionFail(
                f"{node.name}: {node.fault or f'{path} {node.encryption_fault}'}. Run preflight.yml."
            )
        names = ("kube_encryption_resources", "kube_encryption_algorithm", "kube_encrypt_token")
        return reading_config(node, *map(self._value, names))
