"""The controller's half of k8s_query: it knows where kubectl is, and keeps Secret values out of the log."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.plugin_utils._query.action import KubeAction


class ActionModule(KubeAction):
    _supports_async = True

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        task_vars = task_vars or {}
        super().run(tmp, task_vars)
        args = dict(self._task.args)
        given = args.get("kubeconfig")
        args["kubeconfig"] = self.localised(given)
        args["bin_dir"] = args.get("bin_dir") or self._kubectl_folders(task_vars)
        asked = args.get("secret_values")
        reveal = args["secret_values"] = bool(self._task.no_log) if asked is None else boolean(asked)
        result = self.stranded_variable(given)
        if reveal and self._task.async_val and asked is not None:
            message = "async would write the Secret values to disk. Leave async or secret_values out."
            result = {"failed": True, "cause": "bad_request", "msg": message}
        if not result:
            args["secret_values"] = reveal and not self._task.async_val
            with self._quiet_connection() if reveal else contextlib.nullcontext():
                result = self.execute("sprayguard.core.k8s_query", args, task_vars)
        if reveal and result.get("resources"):
            result["_ansible_no_log"] = True
        return self.explain(result, given, task_vars)

    def _kubectl_folders(self, task_vars: dict[str, Any]) -> list[str]:
        delegate = self._task.delegate_to
        variables = task_vars.get("ansible_delegated_vars", {}).get(delegate, {}) if delegate else task_vars
        folders = [self._templar.template(variables["bin_dir"])] if variables.get("bin_dir") else []
        if self.on_controller:
            folders += [os.path.dirname(os.path.abspath(program)) for program in (sys.argv[0], sys.executable)]
        return folders

    @contextlib.contextmanager
    def _quiet_connection(self) -> Iterator[None]:
        """At -vvv the ssh connection prints a module's whole output, unless its context says no_log."""
        context = self._connection._play_context
        before, context.no_log = context.no_log, True
        try:
            yield
        finally:
            context.no_log = before
