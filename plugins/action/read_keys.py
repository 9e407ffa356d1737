"""See modules/read_keys.py."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import (
    HostAction,
    SilenceError,
    last_line,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.node_files import probe_script
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import Node, parse_answer
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        # The task is no_log, so a failure travels as data, for resolve_keys to explain.
        try:
            node = self._read()
        except SilenceError as error:
            node = Node(self.name, silent=str(error))
        except (RefusalError, AnsibleError) as error:
            node = Node(self.name, fault=last_line(str(error)))
        return {"node": asdict(node), "_ansible_no_log": True}

    def _read(self) -> Node:
        host, paths = self.host, {}
        if "kube_control_plane" in host["group_names"]:
            paths["encryption"] = f"{host['kube_cert_dir']}/secrets_encryption.yaml"
            paths["kubeadm"] = f"{host['kube_config_dir']}/kubeadm-config.yaml"
            paths["manifest"] = f"{host['kube_manifest_dir']}/kube-apiserver.yaml"
        if "etcd" in host["group_names"]:
            paths["etcd"] = f"{host['etcd_data_dir']}/member"
        return parse_answer(self.name, paths, self.shell(probe_script(paths)))
