"""Takes the scanner to a node and runs it. See modules/compliance_scan.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.visit import Visit


class ActionModule(Visit):
    def visit(self) -> dict[str, Any]:
        with self.deadline(self.patience + 900):
            folder = self._make_tmp_path()
            archive = self._connection._shell.join_path(folder, "kube-bench.tar.gz")
            self._transfer_file(self._task.args["archive"], archive)
            self._fixup_perms2((folder, archive))
        return self.module("compliance_scan", {"paths": self._paths(), **self.args, "archive": archive})

    def _paths(self) -> dict[str, str]:
        layout, etcd = self.layout, kinds.member(self.layout)
        return {
            "bin_dir": layout.bin_dir,
            "config_dir": layout.config_dir,
            "cert_dir": layout.cert_dir,
            "manifests": layout.manifest_dir,
            "ca": layout.ca,
            "etcd_config": etcd.settings_file,
            "etcd_data": etcd.data_dir,
            "kubelet_service": layout.unit(KUBELET),
            "kubelet_config": f"{layout.config_dir}/kubelet-config.yaml",
            "kubelet_kubeconfig": layout.kubeconfig(KUBELET),
        }
