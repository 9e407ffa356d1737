"""Joins the hosts' scans into audit.json and a summary."""

from __future__ import annotations

import os
from typing import Any

from ansible.plugins.action import ActionBase
from ansible.template import Templar
from ansible.utils.display import Display
from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.plugin_utils import audit_hosts, audit_report, audit_summary
from ansible_collections.sprayguard.core.plugins.plugin_utils.reports import write_report


class ActionModule(ActionBase):
    _requires_connection = False

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        variables = task_vars or {}
        __, arguments = self.validate_argument_spec(
            {"fail_on": {"required": True, "choices": ["never", "live", "any"]}}
        )
        inventory_dir = audit_hosts.folder(variables)
        templar = Templar(self._loader, {**variables, "inventory_dir": inventory_dir})
        folder = templar.template(variables.get("artifacts_dir") or os.path.join(inventory_dir, "artifacts"))
        path = os.path.join(os.path.expanduser(folder), "audit.json")
        report = audit_report.build(
            audit_hosts.registered_scans(variables),
            variables["groups"],
            may_be_dead=templar.template(variables["__tmp_audit_may_be_dead"]),
            fail_on=arguments["fail_on"],
        )
        Display().display(audit_summary.summary(report))
        write_report(path, report)
        Display().display(f"Report: {path}")
        result: dict[str, Any] = {"changed": False, "path": path}
        if report["failures"]:
            result.update(failed=True, msg=wrap_var(audit_summary.plain(" ".join(report["failures"]))))
        return result
