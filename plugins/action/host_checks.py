"""See modules/host_checks.py."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.common.validation import check_type_list
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._hosts import rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(Action):
    _VALID_ARGS = frozenset({"hosts", "free_gb", "skip"})

    def act(self) -> dict[str, Any]:
        hosts = [rules.Host(**host) for host in self.args["hosts"]]
        verdict = rules.judge(hosts, float(self.args["free_gb"]), check_type_list(self.args["skip"] or []))
        self.warn(*verdict.warnings)
        if verdict.refusals:
            ending = "Nothing was changed. To go on in spite of a check, name it in host_checks_skip."
            raise RefusalError("A deploy would fail on these hosts.", *verdict.refusals, ending)
        return {}
