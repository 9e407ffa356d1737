"""A node that cannot be reached must stay in the play: the report is written by whichever host comes first."""

from __future__ import annotations

import contextlib
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class Visit(HostAction):
    """Returns {"error": ...} in the place of a failure."""

    def visit(self) -> dict[str, Any]:
        raise NotImplementedError

    def act(self) -> dict[str, Any]:
        try:
            return {**self.visit(), "changed": False}
        except (AnsibleError, RefusalError) as error:
            return {"error": " ".join(str(error).split())[:400]}
        finally:
            with contextlib.suppress(AnsibleError, RefusalError), self.deadline(self.patience):
                self._remove_tmp_path(self._connection._shell.tmpdir, force=True)
            self._connection._shell.tmpdir = None
