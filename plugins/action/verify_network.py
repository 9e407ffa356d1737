"""Tries the pod network with a control plane's own variables, and within a deadline. See modules/verify_network.py."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.module_utils._verify.network import STEPS
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.network import policy_seconds


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"server", "node", "nodes"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        try:
            options = self.host["_verify_network_options"]
            timeout = max(int(options["timeout"]), 1)
            limits = {"timeout": timeout, "policy_timeout": policy_seconds(self.host["_verify_wanted"], timeout)}
            with self.deadline(STEPS * timeout + 60):
                return {"seen": self.module("verify_network", {**options, **self.args, **limits})["seen"]}
        except (RefusalError, AnsibleError, ValueError) as error:
            return {"seen": {"error": str(error).strip()}}
