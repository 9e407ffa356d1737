"""Keeps the cluster's objects out of Ansible's variables, as they may be many. See modules/compliance_objects.py."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible import constants
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.visit import Visit


class ActionModule(Visit):
    def visit(self) -> dict[str, Any]:
        path = Path(constants.DEFAULT_LOCAL_TMP, "compliance-objects.json")
        path.write_text(self.module("compliance_objects", self.args)["seen"])
        return {"path": str(path)}
