"""See modules/renewal_step.py."""

from __future__ import annotations

import os
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBEADM_DAYS
from ansible_collections.sprayguard.core.plugins.module_utils._renewal import renewal
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._renewal.survey import authorities
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(StepAction):
    _VALID_ARGS = frozenset({"step", "ca"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        plan, step = self.plan, self.args["step"]
        if step == "sign":
            name = self.args["ca"]
            ca, key = authorities(self.layout)[name]
            days = (
                (kinds.member(self.layout).certificates.days or self.host["certificates_duration"])
                if name == "etcd"
                else KUBEADM_DAYS
            )
            return self.module(
                "renewal_sign", {"ca": ca, "signer": key, "days": days, "certificates": plan["sign"][name]}
            )
        renewed = plan["renewed"]
        options = {**self.node_options, "renewed": renewed, "timeout": self.host["renew_certificates_timeout"]}
        if step == "etcd":
            del options["ignored_pods"]
            return self.module("renewal_etcd", {**options, "paths": plan["etcd"][self.name]})
        if step == "node":
            return self.module("renewal_node", {**options, **plan["steps"][self.name]})
        for path in map(os.path.realpath, plan["own"]):
            try:
                put(path, renewal.swap(read(path) or "", renewed))
            except OSError as error:
                raise RefusalError(
                    f"Cannot write {path}: {error.strerror}. Correct that, and run this again."
                ) from None
        return {"changed": bool(plan["own"])}
