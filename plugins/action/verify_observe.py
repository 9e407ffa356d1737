"""Observes one host with that host's own variables, and within a deadline. See modules/verify_observe.py."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError, AnsibleUndefinedVariable
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import (
    HostAction,
    SilenceError,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.inventory_flags import inventory_flags
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.certificates import validity
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.questions import Questions


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        try:
            self._observe(found)
        except (AnsibleError, RefusalError) as error:
            found["error"] = str(error).strip()
            self._connection._shell.tmpdir = None  # removing it would wait for the silent host again
        return {"observation": found}

    def _observe(self, found: dict[str, Any]) -> None:
        questions = Questions(self.layout, self.host)
        wanted = found["wanted"] = questions.wanted()
        options = questions.observe_options()
        self._aim()
        with self.deadline(options["timeout"] + 2):
            self._low_level_execute_command("true", sudoable=False)
        seen = self._call("sprayguard.core.verify_observe", options, options["timeout"])["seen"]
        seen["certificates"] = {path: validity(file) for path, file in seen["certificates"].items()}
        if "api" in seen and "flags" not in self.host["verify_skip"]:
            try:
                wanted["flags"] = self._flags(options["timeout"])
            except SilenceError:
                raise
            except (AnsibleError, RefusalError) as error:
                wanted["flags"] = {"error": f"cannot work out the inventory's flags: {error}"}
        found["seen"] = seen

    def _flags(self, timeout: int) -> dict[str, Any]:
        try:
            return inventory_flags(self._loader, self.host.raw)
        except AnsibleUndefinedVariable:  # the inventory may build a flag from facts, which few runs need
            facts = self._call("ansible.legacy.setup", {"gather_subset": ["network", "hardware"]}, timeout)
            named = facts["ansible_facts"]
            short = {name.removeprefix("ansible_"): value for name, value in named.items()}
            return inventory_flags(self._loader, {**named, **self.host.raw, "ansible_facts": short})

    def _call(self, module: str, options: dict[str, Any], timeout: int) -> dict[str, Any]:
        with self.deadline(3 * timeout + 15):
            return self.module(module, options)
