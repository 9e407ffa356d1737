"""See modules/read_keys.py."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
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
        layout = self.cluster.layout(self.name, self.host, ["config_dir", "cert_dir", "manifest_dir", "etcd_data_dir"])
        paths = {}
        if layout.is_control_plane:
            paths = {
                "encryption": layout.encryption_config,
                "kubeadm": layout.kubeadm_config,
                "manifest": layout.manifest(),
            }
        if layout.is_etcd:
            paths["etcd"] = kinds.member(layout).data
        return parse_answer(self.name, paths, self.shell(probe_script(paths)))
