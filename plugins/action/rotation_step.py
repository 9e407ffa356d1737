"""See modules/rotation_step.py."""

from __future__ import annotations

from collections import Counter
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS
from ansible_collections.sprayguard.core.plugins.module_utils._layout import API_SERVER
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._rotation.plan import NAME
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"step", "stage"})

    def act(self) -> dict[str, Any]:
        step, stage = self.args["step"], self.plan["stages"][int(self.args.get("stage", 0))]
        try:
            return dict(getattr(self, f"_{step}")(stage))
        except RefusalError as error:
            raise RefusalError(str(error) if step == "restart" else f"{self.name}: {error}") from None

    @property
    def _client(self) -> dict[str, str]:
        return {"kubectl": self.layout.program("kubectl"), "kubeconfig": self.layout.kubeconfig()}

    def _check(self, _stage: dict[str, Any]) -> dict[str, Any]:
        loaded = {self.plan["servers"][name]: digest for name, digest in self.plan["loaded"].items()}
        return self.module("rotation_check", {**self._client, "loaded": loaded, "nodes": self.plan["nodes"]})

    def _rewrite(self, _stage: dict[str, Any]) -> dict[str, Any]:
        options = {"resources": self.plan["resources"], "server": self.plan["servers"][self.name]}
        return self.module("rewrite_resources", {**self._client, **options})

    def _prove(self, stage: dict[str, Any]) -> dict[str, Any]:
        stored: Counter[str] = Counter()
        for member in kinds.members(self.layout):
            options = {"etcd": member.access, "retired": stage["retires"], "may_be_empty": member.cluster == EVENTS}
            stored.update(self.module("rotation_proof", options)["stored"])
        counts = ", ".join(f"{count} under `{name}`" for name, count in stored.items())
        self.tell(f"etcd holds nothing under `{stage['retires']}`, and {counts or 'nothing else encrypted'}.")
        return {"stored": dict(stored)}

    def _restart(self, stage: dict[str, Any]) -> dict[str, Any]:
        options = {
            "name": NAME,
            "files": [
                {"path": self.layout.record(NAME), "content": stage["record"], "component": ""},
                {"path": self.layout.encryption_config, "content": stage["config"], "component": API_SERVER},
            ],
            "other_servers": [url for name, url in self.plan["servers"].items() if name != self.name],
            "probes": False,
            "timeout": self.value("rotate_encryption_key_timeout"),
        }
        return self.module("rollout", {**self.node_options, **options})

    def _finish(self, _stage: dict[str, Any]) -> dict[str, Any]:
        return self.module("ansible.legacy.file", {"path": self.layout.record(NAME), "state": "absent"})
