"""See modules/trust_plan.py."""

from __future__ import annotations

import glob
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import CLUSTER
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust import plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import (
    CONTROLLER,
    Held,
    Observed,
    Seen,
    View,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import Wishes
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(JobAction):
    _VALID_ARGS = frozenset({"job", "strays_only"})

    def act(self) -> dict[str, Any]:
        wishes = Wishes.read(
            self.args["job"], lambda name: self.value(f"{name} | default(none)"), self.args["strays_only"]
        )
        hosts, silent = [], []
        for name in self.cluster.hosts:
            answer = self.variables["hostvars"][name].get("_rotate_ca_survey", {})  # not an argument: it holds keys
            if "fault" in answer:
                raise RefusalError(f"{name}: {answer['fault']}. Nothing was changed.")
            if "found" not in answer:
                silent.append(name)
            elif answer["found"]["has_joined"]:
                hosts.append(Seen.of(name, answer["found"]))
        api = View.of(self.variables["_rotate_ca_api"].get("view", {"fault": "No control plane could be asked."}))
        people = sorted(glob.glob(f"{glob.escape(self.cluster.artifacts_dir)}/access/*.conf"))
        return self.announce(plan.plan(self.cluster, wishes, Observed(hosts, silent, api, self._own(), people)))

    def _own(self) -> Seen:
        path = f"{self.cluster.artifacts_dir}/admin.conf"
        try:
            blocks = pem.blocks(read(path) or "")
        except OSError as error:
            raise RefusalError(f"Cannot read {path}: {error.strerror}. Nothing was changed.") from None
        keys = {block.key for block in blocks if block.is_private}
        certificates = [block for block in blocks if block.label == pem.CERTIFICATE]
        held = [Held(block, [path], True) for block in certificates if block.key in keys]
        trusted = [block for block in certificates if block.key not in keys]
        return Seen(CONTROLLER, True, "", "", anchors={CLUSTER: trusted}, certificates=held)
