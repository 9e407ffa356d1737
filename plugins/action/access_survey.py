"""See modules/access_survey.py."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction, last_line
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        options = {"layout": asdict(self.layout), "timeout": self.value("access_timeout")}
        try:
            self.shell("true")  # a host that hangs costs seconds here, and minutes in a module
            return {"found": self.module("access_api", options)["found"]}
        except (RefusalError, AnsibleError) as error:  # the next control plane is asked
            return {"fault": last_line(str(error))}
