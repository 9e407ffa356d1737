"""Runs the scan with the scanned host's own settings, and turns its failure into data for the report."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import (
    LONGEST_STEP,
    HostAction,
    SilenceError,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._audit import hosts

_DEAD_HOST_TIMEOUT = 15


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"remove", "controller"})

    def act(self) -> dict[str, Any]:
        variables = self.variables
        __, arguments = self.validate_argument_spec(
            {"remove": {"type": "bool", "default": False}, "controller": {"type": "bool", "default": False}}
        )
        host = str(self._task.delegate_to or variables["inventory_hostname"])
        try:
            options = self._options(host, arguments, variables)
        except AnsibleError as error:
            hint = " The controller can have paths of its own in tmp_audit_controller_paths." * arguments["controller"]
            return {"host": host, "scan": {"failure": f"Its settings are not valid: {error}.{hint}"}}
        if host in self._templar.template(variables.get("_tmp_audit_may_be_dead", [])):
            self._shorten_timeout()
        try:
            with self.deadline(self.patience):  # so that a host which hangs already is not given a whole scan's time
                self._low_level_execute_command("true", sudoable=False)
            with self.deadline(LONGEST_STEP):
                answer = self._execute_module("sprayguard.core.tmp_audit_scan", options, task_vars=variables)
        except (AnsibleError, SilenceError) as error:
            unreachable = isinstance(error, AnsibleConnectionFailure | SilenceError)
            return {"host": host, "scan": {"failure": str(error).strip(), "unreachable": unreachable}}
        failure = " ".join(str(answer.get(key) or "").strip() for key in ("msg", "module_stderr")).strip()
        return {
            "host": host,
            "scan": answer.get("scan") or {"failure": failure or "The module gave no answer."},
            **{key: answer[key] for key in ("changed", "ansible_facts") if key in answer},
        }

    def _options(self, host: str, arguments: dict[str, Any], variables: dict[str, Any]) -> dict[str, Any]:
        own = variables.get("ansible_delegated_vars", {}).get(host, variables) if self._task.delegate_to else variables
        names = {"inventory_hostname": host, "inventory_dir": own.get("inventory_dir") or hosts.folder(variables)}
        templar = Scope(self._loader, {**own, **names, **hosts.cluster_settings(variables)}).templar

        def setting(name: str) -> Any:
            return templar.template(own[name]) if name in own else None

        known = hosts.lasting_copies(variables) if arguments["remove"] else []
        options = hosts.scan_options(host, setting, variables["groups"], arguments["controller"])
        return {**options, "remove": arguments["remove"], "known": known}

    def _shorten_timeout(self) -> None:
        """Nobody should wait out Kubespray's five minutes for a host that is known to be gone."""
        self._play_context.timeout = _DEAD_HOST_TIMEOUT
        if self._connection.transport in ("ssh", "mitogen_ssh"):
            self._connection.set_option("timeout", _DEAD_HOST_TIMEOUT)
