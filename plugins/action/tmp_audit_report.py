"""Joins the hosts' scans into audit.json and a summary."""

from __future__ import annotations

import os
from typing import Any

from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._audit import hosts, summary
from ansible_collections.sprayguard.core.plugins.plugin_utils._audit import report as audit_report
from ansible_collections.sprayguard.core.plugins.plugin_utils._reports import write_report
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import printable


class ActionModule(Action):
    _VALID_ARGS = frozenset({"fail_on"})

    def act(self) -> dict[str, Any]:
        variables = {**self.variables, **hosts.cluster_settings(self.variables)}
        __, arguments = self.validate_argument_spec(
            {"fail_on": {"required": True, "choices": ["never", "live", "any"]}}
        )
        inventory_dir = hosts.folder(variables)
        templar = Scope(self._loader, {**variables, "inventory_dir": inventory_dir}).templar
        folder = templar.template(variables.get("artifacts_dir") or os.path.join(inventory_dir, "artifacts"))
        path = os.path.join(os.path.expanduser(folder), "audit.json")
        report = audit_report.build(
            hosts.registered_scans(variables),
            variables["groups"],
            may_be_dead=templar.template(variables["_tmp_audit_may_be_dead"]),
            fail_on=arguments["fail_on"],
        )
        self._display.display(summary.summary(report))
        write_report(path, report)
        self.tell(f"Report: {path}")
        result: dict[str, Any] = {"path": path}
        if report["failures"]:
            result.update(failed=True, msg=wrap_var(printable(" ".join(report["failures"]))))
        return result
