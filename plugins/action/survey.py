"""See modules/survey.py."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction, last_line
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import parts, restore_rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._live import rules as live_rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._reboot import plan as reboot_plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._rotation import plan as rotation_plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

QUESTIONS: dict[str, Callable[[NodeLayout, Variables], Questions]] = {
    "backup": parts.questions,
    "live_guard": live_rules.questions,
    "reboot": reboot_plan.questions,
    "restore": restore_rules.questions,
    "rotate_encryption_key": rotation_plan.questions,
}


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"job", "questions", "commands"})

    def act(self) -> dict[str, Any]:
        survey = Survey(self.name)
        # The task is no_log, so a failure travels as data, for the job's plan to explain.
        try:
            asked = self._questions()
            survey.settings, survey.paths = asked.settings, {**asked.files, **asked.folders}
            survey = Survey.taken(self.name, asked, self.shell)
        except (RefusalError, AnsibleError, ValueError) as error:
            survey.fault = last_line(str(error))
        return {"survey": asdict(survey), "_ansible_no_log": True}

    def _questions(self) -> Questions:
        if job := self.args.get("job"):
            return QUESTIONS[job](self.layout, self.host)
        if "commands" in self.args:
            return Questions({}, {}, commands=self.args["commands"])
        return Questions(**self.host[self.args["questions"]])
