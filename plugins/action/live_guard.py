"""See modules/live_guard.py."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.common.validation import check_type_list
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import surveys
from ansible_collections.sprayguard.core.plugins.plugin_utils._live import rules


class ActionModule(Action):
    _VALID_ARGS = frozenset({"answers", "allow"})

    def act(self) -> dict[str, Any]:
        allowed = [str(name).strip() for name in check_type_list(self.args["allow"] or [])]
        self.warn(*rules.judge(surveys(self.args["answers"]), allowed))
        return {}
