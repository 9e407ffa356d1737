"""See modules/discover_system.py."""

from __future__ import annotations

from shlex import quote
from typing import Any

from ansible.errors import AnsibleError
from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import PATHS
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.node_files import probe_script, read_answer
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import host_system
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        try:
            system = self._ask()
        except (
            RefusalError,
            AnsibleError,
            ValueError,
        ):  # Whether a job may go on without a host is for the job to say.
            return {"variables": [], "needs_facts": False, "lacks_python": False, "system": {}}
        found = system.variables(self._loader, self.host.get("ansible_interpreter_python_fallback", []))
        return {
            "variables": wrap_var([{"host": self.name, "name": name, "value": value} for name, value in found.items()]),
            "needs_facts": system.has_python and host_system.paths_need_facts(self.host.raw),
            "lacks_python": not system.has_python,
            "system": {} if self._is_controller() else {"cgroup": system.cgroup, "etcd": system.etcd},
        }

    def _is_controller(self) -> bool:
        """Then the host only stands for a node, and its kernel and programs say nothing of that."""
        return self._connection.transport.endswith("local") and not self.host.get(PATHS["root"], "")

    def _ask(self) -> host_system.System:
        interpreter = str(self.host.raw.get("ansible_python_interpreter", "")).partition(" ")[0]
        bin_dir = "/usr/local/bin" if host_system.paths_need_facts(self.host.raw) else self.host.get("bin_dir", "")
        commands = host_system.commands(quote(self.host.get(PATHS["root"], "")), quote(interpreter), quote(bin_dir))
        with self.deadline(int(self.value("discover_timeout"))):
            output = self.shell(probe_script({}, commands), as_root=False)
        answers = read_answer(commands, output)[0]
        return host_system.System.parse({name: text.decode(errors="replace") for name, text in answers.items()})
