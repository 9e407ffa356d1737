"""The controller's half of kube_client_open."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.task_files import parse_tasks
from ansible_collections.sprayguard.core.plugins.plugin_utils._query.action import KubeAction


class ActionModule(KubeAction):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        task_vars = task_vars or {}
        super().run(tmp, task_vars)
        for path in self._task.args.get("task_files") or []:
            try:
                parse_tasks(self._task, path)
            except AnsibleError as error:
                return {"failed": True, "cause": "bad_request", "msg": f"{path} is not a usable task file: {error}"}
        given = self._task.args.get("kubeconfig") or None
        if isinstance(given, list):
            given = os.pathsep.join(map(str, given))
        args = {**self._task.args, "kubeconfig": self.localised(given)}
        if self.on_controller:
            args["owner_pid"] = os.getppid()  # this is a worker that ansible-playbook forked
        result = self.stranded_variable(given) or self.execute("sprayguard.core.kube_client_open", args, task_vars)
        result["host"] = self.executing_host(task_vars)
        return self.explain(result, given, task_vars)
