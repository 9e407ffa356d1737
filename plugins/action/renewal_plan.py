"""See modules/renewal_plan.py."""

from __future__ import annotations

import time
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import in_files
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._renewal import rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"surveys", "expired_only"})

    def act(self) -> dict[str, Any]:
        hosts, silent = self._hosts()
        within, warn = (int(self.value(f"renew_certificates_{name}_days")) for name in ("within", "ca_warn"))
        force, expired_only = (
            boolean(self.value("renew_certificates_force")),
            boolean(self.args.get("expired_only", False)),
        )
        plan = rules.plan(
            self.cluster, hosts, rules.Policy(0, warn) if expired_only else rules.Policy(within, warn, force)
        )
        plan.warnings += [f"{name} did not answer. Run this again when it does." for name in silent]
        if expired_only and not plan.details["is_needed"]:
            self.warn(*plan.warnings)
            return {**plan.for_rollout(), "_ansible_no_log": True}
        return {**self.announce(plan), "changed": self._task.check_mode and plan.details["is_needed"]}

    def _hosts(self) -> tuple[dict[str, Any], list[str]]:
        core, hosts, silent = self.cluster.core, {}, []
        for name, result in self.args["surveys"].items():
            if "found" in result:
                hosts[name] = result["found"]
            elif name in core:
                raise RefusalError(
                    f"{name} did not answer, and a restart of the others could cost the API. Nothing was changed. "
                    "Bring it back, or, if it is switched off for good, take it out of the inventory."
                )
            else:
                silent.append(name)
        own = in_files([f"{self.cluster.artifacts_dir}/admin.conf"])
        controller = {"files": {"copy": own}, "signs": [], "server": "", "is_unfinished": False, "now": time.time()}
        return {rules.CONTROLLER: {**controller, "is_core": True}, **hosts}, silent
