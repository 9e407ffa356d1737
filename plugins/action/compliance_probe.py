"""Runs a probe, and keeps the node in the play if it cannot. See modules/compliance_probe.py."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.visit import Visit


class ActionModule(Visit):
    def visit(self) -> dict[str, Any]:
        etcd = self.args.get("etcd")
        return self.module(
            "compliance_probe", {**self.args, "etcd": etcd and {**kinds.member(self.layout).access, **etcd}}
        )
