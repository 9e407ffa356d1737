"""Gives modules/renewal_survey.py its arguments, unless the task does."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._renewal import survey


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        if self.args:
            return self.module("renewal_survey", self.args, 3 * self.patience)
        result = self.module("renewal_survey", survey.options(self.layout), 3 * self.patience)
        return {**result, "found": {**result["found"], **survey.from_inventory(self.layout)}}
