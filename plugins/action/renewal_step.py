"""See modules/renewal_step.py."""

from __future__ import annotations

import os
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read
from ansible_collections.sprayguard.core.plugins.module_utils._renewal import renewal
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    _VALID_ARGS = frozenset({"step", "ca"})
    _supports_check_mode = False

    def act(self) -> dict[str, Any]:
        plan, step = self.variables["_renew_certificates_plan"], self.args["step"]
        if step == "sign":
            options = self.host[f"_renew_certificates_signing.{self.args['ca']}"]
            return self.module("renewal_sign", {**options, "certificates": plan["sign"][self.args["ca"]]})
        results = self.variables["_renew_certificates_signed"]["results"]
        renewed = {old: new for result in results for old, new in result.get("renewed", {}).items()}
        if step == "etcd":
            options = {**self.host["_renew_certificates_etcd"], "paths": plan["etcd"][self.name]}
            return self.module("renewal_etcd", {**options, "renewed": renewed})
        if step == "node":
            options = {**self.host["_renew_certificates_node"], **plan["steps"][self.name]}
            return self.module("renewal_node", {**options, "renewed": renewed})
        for path in map(os.path.realpath, plan["own"]):
            try:
                put(path, renewal.swap(read(path) or "", renewed))
            except OSError as error:
                raise RefusalError(
                    f"Cannot write {path}: {error.strerror}. Correct that, and run this again."
                ) from None
        return {"changed": bool(plan["own"])}
