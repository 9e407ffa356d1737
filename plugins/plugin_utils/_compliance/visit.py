"""A node that cannot be reached must stay in the play: the report is written by whichever host comes first."""

from __future__ import annotations

import contextlib
from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.action import ActionBase
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import failure_text


class Visit(ActionBase):
    """Returns {"error": ...} in the place of a failure."""

    def visit(self, task_vars: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def run(self, tmp: None = None, task_vars: dict[str, Any] | None = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        task_vars = task_vars or {}
        try:
            result = self.visit(task_vars)
        except AnsibleError as error:
            result = {"error": " ".join(str(error).split())[:400]}
        finally:
            with contextlib.suppress(AnsibleError):
                self._remove_tmp_path(self._connection._shell.tmpdir, force=True)
            self._connection._shell.tmpdir = None
        if result.get("failed"):
            result = {"error": failure_text(result)[:400]}
        return {**result, "changed": False}
