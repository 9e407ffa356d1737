"""Takes the scanner to a node and runs it. See modules/compliance_scan.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.visit import Visit


class ActionModule(Visit):
    def visit(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        folder = self._make_tmp_path()
        archive = self._connection._shell.join_path(folder, "kube-bench.tar.gz")
        self._transfer_file(self._task.args["archive"], archive)
        self._fixup_perms2((folder, archive))
        options = {**self._task.args, "archive": archive}
        return dict(self._execute_module("sprayguard.core.compliance_scan", options, task_vars=task_vars))
