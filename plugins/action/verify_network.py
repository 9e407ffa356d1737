"""Tries the pod network with a control plane's own variables, and within a deadline. See modules/verify_network.py."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.module_utils._verify.network import STEPS
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.network import policy_seconds
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.questions import Questions


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"server", "node", "nodes"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        try:
            questions = Questions(self.layout, self.host)
            options = {**questions.network_options(), **self.args}
            options["policy_timeout"] = policy_seconds(questions.wanted(), options["timeout"])
            with self.deadline(STEPS * options["timeout"] + 60):
                return {"seen": self.module("verify_network", options)["seen"]}
        except (RefusalError, AnsibleError, ValueError) as error:
            return {"seen": {"error": str(error).strip()}}
