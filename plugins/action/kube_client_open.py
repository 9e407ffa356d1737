"""The controller's half of kube_client_open."""

from __future__ import annotations

import os
from typing import Any

from ansible.errors import AnsibleError
from ansible.playbook.helpers import load_list_of_blocks
from ansible_collections.sprayguard.core.plugins.plugin_utils.kube_action import KubeAction


class ActionModule(KubeAction):
    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        task_vars = task_vars or {}
        super().run(tmp, task_vars)
        for path in self._task.args.get("task_files") or []:
            try:
                self._parse_tasks(path)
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

    def _parse_tasks(self, path: str) -> None:
        """A syntax error in an included file ends the run without `always`, so meet it before there is a key."""
        tasks = self._loader.load_from_file(path) or []
        if not isinstance(tasks, list):
            raise AnsibleError("it must hold a list of tasks")
        # An import is sought beside the file that includes it, which only the real include can do.
        tasks = [task for task in tasks if "import_tasks" not in str(task)]
        play = self._task.get_play()
        load_list_of_blocks(tasks, play, variable_manager=play.get_variable_manager(), loader=self._loader)
