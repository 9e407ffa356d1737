"""What only the controller knows about a task that uses a kubeconfig."""

from __future__ import annotations

import os
from typing import Any

from ansible.plugins.action import ActionBase
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import is_content

_LOCAL_TRANSPORTS = ("local", "ansible.builtin.local", "mitogen_local")


class KubeAction(ActionBase):
    @property
    def on_controller(self) -> bool:
        return self._connection.transport in _LOCAL_TRANSPORTS

    def executing_host(self, task_vars: dict[str, Any]) -> str:
        return str(self._task.delegate_to or task_vars["inventory_hostname"])

    def stranded_variable(self, kubeconfig: object) -> dict[str, Any] | None:
        """Fail where a remote host would pass over the kubeconfig that the controller's environment asks for."""
        wanted = os.environ.get("K8S_AUTH_KUBECONFIG")
        if kubeconfig is not None or self.on_controller or not wanted:
            return None
        environment: dict[str, str] = {}
        self._compute_environment_string(environment)
        if environment.keys() & {"K8S_AUTH_KUBECONFIG", "KUBECONFIG"}:
            return None
        message = (
            "K8S_AUTH_KUBECONFIG is set on the controller, where this host cannot see it. "
            "Name a kubeconfig on this host, or delegate to localhost."
        )
        return {"failed": True, "cause": "environment", "msg": message}

    def explain(self, result: dict[str, Any], kubeconfig: object, task_vars: dict[str, Any]) -> dict[str, Any]:
        """Add the host to a failure, and whether a missing file is on the controller instead."""
        if result.get("failed") and "cause" in result:
            result["msg"] = f"On {self.executing_host(task_vars)}: {result['msg']}"
            if isinstance(kubeconfig, str) and not self.on_controller and "not exist on this host" in result["msg"]:
                here = [
                    path for path in map(self.controller_path, kubeconfig.split(os.pathsep)) if os.path.isfile(path)
                ]
                if here:
                    result["msg"] += f" {here[0]} exists only on the controller: delegate to localhost."
        return result

    def controller_path(self, path: str) -> str:
        """Seek a relative path as Ansible does for any file, then in the working folder."""
        path = os.path.expanduser(path)
        if not path or os.path.isabs(path):
            return path
        folders = [*self._task.get_search_path(), self._loader.get_basedir()]
        candidates = (os.path.join(folder, below, path) for folder in folders for below in ("files", ""))
        return os.path.abspath(next(filter(os.path.isfile, candidates), path))

    def localised(self, kubeconfig: Any) -> Any:
        """On the controller, resolve relative paths, and open a vaulted file in memory."""
        if not isinstance(kubeconfig, str) or not self.on_controller or is_content(kubeconfig):
            return kubeconfig
        paths = os.pathsep.join(map(self.controller_path, kubeconfig.split(os.pathsep)))
        try:
            with open(paths, "rb") as file:
                vaulted = file.read(15) == b"$ANSIBLE_VAULT;"
        except OSError:
            return paths  # a list, or a fault that the module will name
        return self._loader.load_from_file(paths, cache="none", unsafe=True) if vaulted else paths

    def execute(self, name: str, args: dict[str, Any], task_vars: dict[str, Any]) -> dict[str, Any]:
        given = args.get("kubeconfig")
        self._holds_credentials = isinstance(given, dict) or is_content(str(given))
        in_background = bool(self._task.async_val) and not self._connection.has_native_async
        if in_background and self._holds_credentials:
            message = "async would write the inline kubeconfig to disk. Give a path, or leave async out."
            return {"failed": True, "cause": "bad_request", "msg": message}
        result: dict[str, Any] = self._execute_module(
            module_name=name, module_args=args, task_vars=task_vars, wrap_async=in_background
        )
        return result

    def _is_pipelining_enabled(self, module_style: str, wrap_async: bool = False) -> bool:
        """Without pipelining, which a local connection lacks by default, the arguments are written to a file."""
        become = self._connection.become
        possible = self._connection.has_pipelining and not (become and become.name == "su")
        forced = getattr(self, "_holds_credentials", False) and possible
        return bool(forced or super()._is_pipelining_enabled(module_style, wrap_async))
