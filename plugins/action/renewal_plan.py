"""See modules/renewal_plan.py."""

from __future__ import annotations

import time
from typing import Any

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._pki.certificates import in_files
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._renewal import rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(Action):
    def act(self) -> dict[str, Any]:
        hosts, silent = self._hosts()
        is_restore = self.value("_renew_certificates_expired_only | default(false)")
        within, warn = (int(self.value(f"renew_certificates_{name}_days")) for name in ("within", "ca_warn"))
        force = boolean(self.value("renew_certificates_force"))
        policy = rules.Policy(0, warn) if is_restore else rules.Policy(within, warn, force)
        plan = rules.plan(hosts, policy)
        lines = plan.pop("lines")
        if plan["is_needed"] or not is_restore:
            self.tell(*lines, *([] if plan["is_needed"] else [f"Nothing expires within {within} days."]))
        self.warn(*plan.pop("warnings"), *(f"{name} did not answer. Run this again when it does." for name in silent))
        return {"changed": self._task.check_mode and plan["is_needed"], **plan, "_ansible_no_log": True}

    def _hosts(self) -> tuple[dict[str, Any], list[str]]:
        core, hosts, silent = self.value("_layout_core_hosts"), {}, []
        for name in self.value("_renew_certificates_hosts"):
            variables = self.variables["hostvars"][name]
            found = variables["_renew_certificates_survey"].get("found")
            if found:
                hosts[name] = {**found, "is_core": name in core, "node": variables.get("kube_override_hostname", name)}
            elif name in core:
                raise RefusalError(
                    f"{name} did not answer, and a restart of the others could cost the API. Nothing was changed. "
                    "Bring it back, or, if it is switched off for good, take it out of the inventory."
                )
            else:
                silent.append(name)
        own = in_files([f"{self.value('_layout_artifacts_dir')}/admin.conf"])
        controller = {"files": {"copy": own}, "signs": [], "server": "", "is_unfinished": False, "now": time.time()}
        return {rules.CONTROLLER: {**controller, "is_core": True}, **hosts}, silent
