"""See modules/rotation_step.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"step", "stage"})

    def act(self) -> dict[str, Any]:
        self.plan = self.variables["_rotate_encryption_key_plan"]
        step, stage = self.args["step"], self.plan["stages"][int(self.args.get("stage", 0))]
        try:
            return dict(getattr(self, f"_{step}")(stage))
        except RefusalError as error:
            raise RefusalError(str(error) if step == "restart" else f"{self.name}: {error}") from None

    @property
    def _client(self) -> dict[str, str]:
        return {
            "kubectl": f"{self.host['bin_dir']}/kubectl",
            "kubeconfig": f"{self.host['kube_config_dir']}/admin.conf",
        }

    def _check(self, _stage: dict[str, Any]) -> dict[str, Any]:
        loaded = {self.plan["servers"][name]: digest for name, digest in self.plan["loaded"].items()}
        return self.module("rotation_check", {**self._client, "loaded": loaded, "nodes": self.plan["nodes"]})

    def _rewrite(self, _stage: dict[str, Any]) -> dict[str, Any]:
        options = {"resources": self.plan["resources"], "server": self.plan["servers"][self.name]}
        return self.module("rewrite_resources", {**self._client, **options})

    def _prove(self, stage: dict[str, Any]) -> dict[str, Any]:
        result = self.module("rotation_proof", {"etcd": self.host["_layout_etcd"], "retired": stage["retires"]})
        counts = ", ".join(f"{count} under `{name}`" for name, count in result["stored"].items())
        self.tell(f"etcd holds nothing under `{stage['retires']}`, and {counts or 'nothing else encrypted'}.")
        return result

    def _restart(self, stage: dict[str, Any]) -> dict[str, Any]:
        paths = self.host["_rotate_encryption_key_files"]
        options = {
            "name": "rotation",
            "files": [
                {"path": paths["record"], "content": stage["record"], "component": ""},
                {"path": paths["encryption"], "content": stage["config"], "component": "kube-apiserver"},
            ],
            "other_servers": [url for name, url in self.plan["servers"].items() if name != self.name],
            "probes": False,
            "timeout": self.value("rotate_encryption_key_timeout"),
        }
        return self.module("rollout", {**self.host["_layout_node"], **options})

    def _finish(self, _stage: dict[str, Any]) -> dict[str, Any]:
        self._aim()
        path = self.host["_rotate_encryption_key_files"]["record"]
        return dict(
            self._execute_module("ansible.legacy.file", {"path": path, "state": "absent"}, task_vars=self.variables)
        )
