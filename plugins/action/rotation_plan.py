"""See modules/rotation_plan.py."""

from __future__ import annotations

import secrets
import string
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import extra_variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import require_answers, surveys
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import key_bytes
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import source
from ansible_collections.sprayguard.core.plugins.plugin_utils._rotation import rotation
from ansible_collections.sprayguard.core.plugins.plugin_utils._rotation.plan import plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def new_key() -> str:
    """Of the kind that Kubespray makes, so that its credentials file can hold it."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for __ in range(32))


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"surveys"})

    def act(self) -> dict[str, Any]:
        if "kube_encrypt_token" in extra_variables(self._task):
            raise RefusalError("kube_encrypt_token is passed with -e, and would no longer be the key. Leave it out.")
        hosts = surveys(self.args["surveys"])
        require_answers(hosts)
        state = rotation.resolve(hosts, new_key)
        return self.announce(plan(self.cluster, hosts, state, self._as_kubespray_writes_it, self._task.check_mode))

    def _as_kubespray_writes_it(self, config: rotation.Config) -> str:
        """To the byte, so that its next run leaves the file alone."""
        variables = {
            "kube_encryption_resources": config.resources,
            "kube_encryption_algorithm": config.algorithm,
            "kube_encrypt_token": key_bytes(config.keys[0][1]).decode(),
        }
        return Scope(self._loader, variables).file(
            source.template_text("kubernetes/control-plane", "secrets_encryption.yaml.j2")
        )
