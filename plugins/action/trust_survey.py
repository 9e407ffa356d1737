"""Gives modules/trust_survey.py its arguments. A failure travels as data, since the task hides its result."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleConnectionFailure
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import SilenceError
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import AUTHORITIES, plugin_dirs
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"job"})

    def act(self) -> dict[str, Any]:
        job, layout = self.args["job"], self.layout
        options = {"job": job, "authorities": AUTHORITIES[job], "plugin_dirs": plugin_dirs(layout, self.host)}
        try:  # It may wait for a step that a killed run left going.
            found = self.module(
                "trust_survey",
                {**options, "layout": asdict(layout), "lock": self.lock},
                600 if self.lock else 3 * self.patience,
            )
        except (SilenceError, AnsibleConnectionFailure):
            return {"silent": True}
        except RefusalError as error:
            return {"fault": str(error)}
        inventory = {
            "is_core": layout.is_control_plane or layout.is_etcd,
            "node": layout.node,
            "etcd_client": kinds.member(layout).certificates.client_name,
        }
        return {"found": {**found["found"], **inventory}, "_ansible_no_log": True}
