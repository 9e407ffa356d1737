"""See modules/read_keys.py."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible.plugins.action import ActionBase
from ansible_collections.sprayguard.core.plugins.plugin_utils.host_view import HostView
from ansible_collections.sprayguard.core.plugins.plugin_utils.node_keys import Node, parse_answer, probe_script


class ActionModule(ActionBase):
    _VALID_ARGS: frozenset[str] = frozenset()

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        name = self._task.delegate_to or (task_vars or {})["inventory_hostname"]
        # The task is no_log, so a failure travels as data, for resolve_keys to explain.
        try:
            node = self._read(name)
        except AnsibleConnectionFailure as error:
            node = Node(name, silent=_last_line(str(error)))
        except AnsibleError as error:
            node = Node(name, fault=_last_line(str(error)))
        return {"changed": False, "node": asdict(node), "_ansible_no_log": True}

    def _read(self, name: str) -> Node:
        host = HostView(self._task, name)
        paths = {}
        if "kube_control_plane" in host["group_names"]:
            paths["encryption"] = f"{host['kube_cert_dir']}/secrets_encryption.yaml"
            paths["kubeadm"] = f"{host['kube_config_dir']}/kubeadm-config.yaml"
            paths["manifest"] = f"{host['kube_manifest_dir']}/kube-apiserver.yaml"
        if "etcd" in host["group_names"]:
            paths["etcd"] = f"{host['etcd_data_dir']}/member"
        answer = self._low_level_execute_command(probe_script(paths))
        if answer["rc"] != 0:
            return Node(name, fault=f"its shell ended with status {answer['rc']} ({_last_line(answer['stderr'])})")
        return parse_answer(name, paths, answer["stdout"])


def _last_line(text: str) -> str:
    return (text.strip().splitlines() or ["no message"])[-1]
