"""Judges the observations; prints and stores the verdict. See modules/verify_report.py."""

from __future__ import annotations

import os
import time
from dataclasses import replace
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._reports import write_report
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify import backups, network, report
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import Backups, Observed, ObservedHost

OPTIONS = {
    "plan": {"type": "dict", "required": True},
    "path": {"type": "path", "required": True},
    "partial": {"type": "bool", "required": True},
    "started": {"type": "float", "required": True},
    "wait": {"type": "int", "required": True},
    "skip": {"type": "list", "elements": "str", "required": True},
    "warn_days": {"type": "int", "required": True},
    "fail_days": {"type": "int", "required": True},
    "ca_warn_days": {"type": "int", "default": 0},
    "network": {"type": "dict"},
    "backups": {
        "type": "dict",
        "apply_defaults": True,
        "options": {
            "is_strict": {"type": "bool", "default": False},
            "warn_days": {"type": "int", "default": Backups.warn_days},
            "drill_warn_days": {"type": "int", "default": Backups.drill_warn_days},
        },
    },
}


class ActionModule(Action):
    _VALID_ARGS = frozenset(OPTIONS)

    def act(self) -> dict[str, Any]:
        __, options = self.validate_argument_spec(OPTIONS)
        cluster = _cluster(options, self.variables["hostvars"], self._task.check_mode)
        cluster = replace(cluster, backups=self._backups(options["backups"])) if cluster.control_planes else cluster
        results = report.judge(cluster)
        pause = report.pause(results, cluster.now - options["started"], options["wait"])
        if pause is not None:
            waiting = dict.fromkeys(name for name, row in results if row.bad and not row.lasting)
            self._display.display(f"Waiting for: {', '.join(waiting)}")
            time.sleep(pause)
            return {"again": True}
        if options["network"] == {} and "network" not in cluster.skip and not network.obstacle(cluster):
            source, targets = network.hosts(cluster)
            probe = {"host": source.name, "server": source.seen["server"], "node": source.node_name}
            return {"again": False, "probe": {**probe, "nodes": [host.node_name for host in targets]}}
        self._display.display(f"{report.table(results)}\n\n{report.summary(results)}")
        path = options["path"]
        write_report(path, report.document(cluster, results))
        failed = report.verdict(results) == "failed"
        return {"failed": failed, "again": False, "msg": f"{report.summary(results)}; see {path}"}

    def _backups(self, given: dict[str, Any]) -> Backups:
        artifacts = self.cluster.artifacts_dir
        folder = os.path.expanduser(self.settings.get("backup_dir", f"{artifacts}/backups"))
        found = backups.on_controller(folder, f"{artifacts}/drill.json", self.cluster.name)
        return Backups(is_scheduled=bool(self.settings.get("backup_schedule", "")), **given, **found)


def _cluster(options: dict[str, Any], hostvars: Any, is_check_mode: bool) -> Observed:
    plan = options["plan"]
    observations: dict[str, dict[str, Any]] = {}
    for visitor, visited in plan["visits"].items():
        observations.update({name: {"error": "it dropped out of the run"} for name in visited})
        for result in hostvars[visitor].get("_verify_seen", {}).get("results", []):
            if "observation" in result:
                observations[result["item"]] = result["observation"]
    nodes, control_planes, etcd, outside = (set(plan[key]) for key in ("nodes", "control_planes", "etcd", "outside"))
    if any(found.get("wanted", {}).get("etcd_in_pods") for found in observations.values()):
        etcd = control_planes

    def node_name(name: str) -> str:
        found = observations.get(name, {})
        chosen = (
            found["wanted"]["node_name"] if "wanted" in found else hostvars[name].get("kube_override_hostname", name)
        )
        return str(chosen or found.get("seen", {}).get("hostname") or name).lower()

    hosts = [
        ObservedHost(
            name,
            node_name(name),
            is_node=name in nodes,
            is_control_plane=name in control_planes,
            is_etcd=name in etcd,
            outside=name in outside,
            **observations.get(name, {}),
        )
        for name in plan["hosts"]
    ]
    removed = [node_name(name) for name in plan["removed"]]
    days = options["warn_days"], options["fail_days"]
    tried = options["network"] or {}
    return Observed(
        hosts,
        time.time(),
        removed,
        options["partial"],
        *days,
        is_check_mode,
        options["skip"],
        tried,
        options["ca_warn_days"],
    )
