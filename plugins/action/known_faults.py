"""See modules/known_faults.py."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import HostView, inventory_variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._known_faults import table
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"table", "accept", "systems"})

    def act(self) -> dict[str, Any]:
        faults = table.parse(Path(self.args["table"]).read_text(encoding="utf-8"))
        faults = [fault for fault in table.without(faults, self.args["accept"]) if fault.concerns(self.job.name)]
        systems = {result["item"]: result["system"] for result in self.args["systems"]}
        cluster, in_run = self.cluster, set(self.variables["ansible_play_hosts_all"])
        findings: list[table.Finding] = []
        for host in cluster.control_planes[:1]:
            findings += self._findings([fault for fault in faults if not fault.each_host], host, {})
        for host in (host for host in cluster.hosts if host in in_run):
            findings += self._findings([fault for fault in faults if fault.each_host], host, systems.get(host, {}))
        outcome = table.judge(findings)
        self.warn(*outcome.warnings)
        if outcome.refusals:
            raise RefusalError(*outcome.refusals, "Nothing was changed.")
        if outcome.mended:
            self.tell(*outcome.mended)
        return {"variables": outcome.variables}

    def _findings(self, faults: Sequence[table.Fault], host: str, system: Mapping[str, str]) -> Iterator[table.Finding]:
        view = HostView(self._task, host)
        view.raw["system"] = {"cgroup": "", "etcd": "", **system}
        for fault in faults:
            try:
                is_met = view["true if " + " and ".join(f"({test})" for test in fault.when) + " else false"]
            except AnsibleError:
                self.warn(f"Cannot tell before facts are gathered whether this holds: {fault.effect} ({fault.url}).")
            else:
                if is_met:
                    yield table.Finding(fault, host, inventory_variables(self._task, host).keys())
