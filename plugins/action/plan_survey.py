"""See modules/plan_survey.py."""

from __future__ import annotations

import contextlib
import json
from dataclasses import asdict
from shlex import quote
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import API_SERVER, KUBELET, RUNTIME
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import last_line
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import operators_variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._change import objects, variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.host import Comparison, Found
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import Settles, job_named
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.rendering import Rendered, RenderingAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import supported
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.mask import Mask
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.sources import learn_variables, secrets_in
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

VERSIONS = {KUBELET: "kube_version", API_SERVER: "kube_version", "etcd": "etcd_version", RUNTIME: "containerd_version"}
SPEC = "containerd_default_base_runtime_spec"
HEALTHY = {f"etcd{cluster}_cluster_is_healthy": {"rc": 0} for cluster in ("", "_events")}


class ActionModule(RenderingAction):
    _VALID_ARGS = frozenset({"settle"})

    def act(self) -> dict[str, Any]:
        self._given, self._mask = operators_variables(self._task, self.name), Mask()
        learn_variables(self._mask, self._given)
        try:
            found = self._compare()
        except (RefusalError, AnsibleError, ValueError) as error:
            # An undefined variable's message quotes the whole value that mentions it, before the cause.
            found = Found(fault=self._mask.text(last_line(str(error))[-600:]))
        found.changes = [change.masked(self._mask) for change in found.changes]
        return {"found": asdict(found), "_ansible_no_log": True}

    def _compare(self) -> Found:
        wanted = self._wanted()
        config = "".join(file.content for file in wanted.get("control_plane", ()) if file.component == "kubeadm")
        patches = list(self.rendered("patches", self.scope("patches"))) if config or "kubelet" in wanted else []
        wanted.get("control_plane" if config else "kubelet", []).extend(patches)
        files = [{"path": file.path, "component": file.component} for some in wanted.values() for file in some]
        options = {"config": config, "patches": [file.for_rollout() for file in patches], "servers": self._servers()}
        if not (seen := self._on_node(files=files, is_node=self.name in self.cluster.nodes, **options)["found"]):
            return Found(has_joined=False)
        versions = {name: str(self.value(VERSIONS[name])).removeprefix("v") for name in seen["versions"]}
        comparison = Comparison(self.layout, wanted, versions, self._digests(), seen)
        found = comparison.judge()
        if "api" in seen:
            objects.judge(seen["api"], config, found)
            found.state[objects.PROXY] = comparison.digest(seen["api"]["proxy"])
        if self.args.get("settle"):
            settles = job_named(self.value("sprayguard_job")).settles
            is_whole = settles is Settles.ALL or (settles is Settles.WORKERS and self.name not in self.cluster.core)
            if (record := comparison.record(is_whole)) != seen["record"]:
                self._on_node(record=record)
        return found

    def _on_node(self, **options: Any) -> dict[str, Any]:
        return self.module("plan_survey", {**options, "layout": asdict(self.layout)}, self.patience + 300)

    def _servers(self) -> list[str]:
        """For the one control plane that asks the API."""
        present = [name for name in self.cluster.control_planes if name in self.variables["ansible_play_hosts"]]
        return list(self.value("_rendered_servers")) if [self.name] == present[:1] else []

    def _wanted(self) -> dict[str, list[Rendered]]:
        is_node, more = self.name in self.cluster.nodes, dict[str, Any](HEALTHY)
        has_runtime = is_node and self.value("container_manager") == RUNTIME and self.value("deploy_container_engine")
        if has_runtime and SPEC not in self.variables:
            asked = Questions({}, {}, commands={"spec": f"{quote(self.value('containerd_bin_dir'))}/ctr oci spec"})
            more[SPEC] = json.loads(Survey.taken(self.name, asked, self.shell).files["spec"] or "{}")
        parts = {
            "runtime": has_runtime,
            "etcd": self.layout.is_etcd and not self.cluster.has_etcd_in_pods,
            "kubelet": is_node,
            "control_plane": self.layout.is_control_plane,
        }
        return {part: list(self.rendered(part, self.scope(part, **more))) for part, has in parts.items() if has}

    def _digests(self) -> dict[str, str]:
        """A worker gets none of a secret, against which someone there could try passwords."""

        def render(value: Any) -> Any:
            with contextlib.suppress(AnsibleError):
                return self._templar.template(value)
            return value

        found = variables.digests(self._given, render)
        if not self.layout.is_control_plane:
            found = {
                name: one for name, one in found.items() if not any(secrets_in(name, self._given[name], self._given))
            }
        return {**found, variables.KUBESPRAY: supported.collection_version(supported.kubespray_folder())}
