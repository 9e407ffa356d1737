"""See modules/survey.py."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction, last_line
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.node_files import probe_script, read_answer
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"questions"})

    def act(self) -> dict[str, Any]:
        survey = Survey(self.name)
        # The task is no_log, so a failure travels as data, for the job's plan to explain.
        try:
            questions = self.host[self.args["questions"]]
            folders, commands = questions.get("folders", {}), questions.get("commands", {})
            survey.settings, survey.paths = questions["settings"], {**questions["files"], **folders}
            output = self.shell(probe_script(survey.paths, commands))
            files, survey.folders = read_answer({**survey.paths, **commands}, output, folders)
            survey.files = {key: content.decode("utf-8-sig", "replace") for key, content in files.items()}
        except (RefusalError, AnsibleError, ValueError) as error:
            survey.fault = last_line(str(error))
        return {"survey": asdict(survey), "_ansible_no_log": True}
