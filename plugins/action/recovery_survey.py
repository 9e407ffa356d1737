"""See modules/recovery_survey.py."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction, last_line
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._recovery import hosts
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        layout = self.layout
        seen: dict[str, Any] = {"name": self.name, "node": (layout.node or self.name).lower()}
        seen["parts"] = hosts.parts(layout)
        try:
            seen |= hosts.first_look(layout, Survey.taken(self.name, hosts.questions(layout), self.shell))
            if seen["held"]:
                seen |= self.module("recovery_survey", {"layout": asdict(layout)}, 180)["seen"]
        except (RefusalError, AnsibleError, ValueError) as error:
            seen["fault"] = last_line(str(error))
        return {"seen": seen}
