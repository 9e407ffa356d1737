"""See modules/renewal_step.py."""

from __future__ import annotations

import os
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBEADM_DAYS
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import public_pem
from ansible_collections.sprayguard.core.plugins.plugin_utils._renewal.rules import CONTROLLER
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
            keys = {old: public_pem(new) for old, new in plan["new_keys"].items()}
            wanted = {"certificates": plan["sign"][name], "public_keys": keys}
            return self.module("renewal_sign", {"ca": ca, "signer": key, "days": days, **wanted})
        held = plan["held"][CONTROLLER if step == "controller" else self.name]  # no host gets another's key
        renewed = {old: plan["renewed"][old] + plan["new_keys"].get(old, "") for old in held}
        options = {**self.node_options, "renewed": renewed, "timeout": self.host["renew_certificates_timeout"]}
        if step == "etcd":
            del options["ignored_pods"]
            return self.module("renewal_etcd", {**options, "paths": plan["etcd"][self.name]})
        if step == "kubelet":
            alone = {"kubeadm": [], "copies": [], "kubelet": plan["steps"][self.name]["kubelet"], "wait": False}
            return self.module("renewal_node", {**options, **alone})
        if step == "node":
            return self.module("renewal_node", {**options, **plan["steps"][self.name]})
        for path in map(os.path.realpath, plan["own"]):
            try:
                put(path, pem.swap(read(path) or "", renewed))
            except OSError as error:
                raise RefusalError(
                    f"Cannot write {path}: {error.strerror}. Correct that, and run this again."
                ) from None
        return {"changed": bool(plan["own"])}
