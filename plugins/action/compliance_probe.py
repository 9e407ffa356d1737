"""Runs a probe, and keeps the node in the play if it cannot. See modules/compliance_probe.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.visit import Visit


class ActionModule(Visit):
    def visit(self) -> dict[str, Any]:
        options = dict(self.args)
        if "etcd" in options:
            options["etcd"] = {**kinds.member(self.layout).access, **options["etcd"]}
        return self.module("compliance_probe", options)
