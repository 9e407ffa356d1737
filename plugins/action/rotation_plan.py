"""See modules/rotation_plan.py."""

from __future__ import annotations

import secrets
import string
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import extra_variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import require_answers, surveys
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.node_keys import key_bytes
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import source
from ansible_collections.sprayguard.core.plugins.plugin_utils._rotation import rotation
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

LAST = len(rotation.STAGES) - 1


def new_key() -> str:
    """Of the kind that Kubespray makes, so that its credentials file can hold it."""
    return "".join(secrets.choice(string.ascii_letters + string.digits) for __ in range(32))


class ActionModule(Action):
    def act(self) -> dict[str, Any]:
        if "kube_encrypt_token" in extra_variables(self._task):
            raise RefusalError("kube_encrypt_token is passed with -e, and would no longer be the key. Leave it out.")
        hosts = surveys(self.variables["_rotate_encryption_key_surveys"]["results"])
        require_answers(hosts)
        state = rotation.resolve(hosts, new_key)
        if hosts[0].settings["separate_events"] and any(r.startswith(("*", "events")) for r in state.config.resources):
            raise RefusalError("With etcd_events_cluster_enabled, encrypted events cannot be proved rewritten.")
        stages = [self._stage(state, number) for number in state.remaining()]
        new = "a new key" if self._task.check_mode and not state.reached else state.new
        self.tell(
            f"{'Finishing the rotation' if state.reached else 'Rotating'} from {state.old} to {new}, for "
            f"{', '.join(state.config.resources)}. Each stage restarts the API servers, one at a time:",
            *(
                f"  {'rewrite, prove from etcd, and then ' * bool(stage['retires'])}{stage['title']}"
                for stage in stages
            ),
        )
        return {
            "changed": self._task.check_mode,
            "is_new": not state.reached,
            "resources": state.config.resources,
            "stages": stages,
            "servers": {host.name: manifests.server(host.files["manifest"]) for host in hosts},
            "nodes": [host.settings["node"] or host.files["hostname"].strip() for host in hosts],
            # A host with a journal is in the middle of a restart.
            "loaded": {host.name: rotation.loaded_name(host) for host in hosts if "journal" not in host.files},
            "kube_encrypt_token": state.keys["new"],  # by this name the mask learns it
            "_ansible_no_log": True,
        }

    def _stage(self, state: rotation.Rotation, number: int) -> dict[str, Any]:
        stage, config = rotation.STAGES[number], state.config_at(number)
        return {
            "title": f"{stage.title} (stage {number} of {LAST})",
            "retires": stage.retires if number > state.reached else "",
            "record": state.record_at(number),
            "config": self._as_kubespray_writes_it(config) if number == LAST else config.text(),
        }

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
