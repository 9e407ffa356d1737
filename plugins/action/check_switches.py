"""See modules/check_switches.py."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import (
    extra_variables,
    inventory_variables,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import JobAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import switches
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, some_names


class ActionModule(JobAction):
    def act(self) -> dict[str, Any]:
        cluster, in_run = Cluster(self.variables["groups"]), set(self.variables["ansible_play_hosts_all"])
        found: dict[tuple[str, str], list[str]] = {}
        for host in (host for host in cluster.hosts if host in in_run or host in cluster.control_planes):
            for switch in self._misread(host):
                found.setdefault(switch, []).append(host)
        texts = [self._text(name, value, hosts) for (name, value), hosts in found.items()]
        if texts and "sprayguard_job" in self.variables and self.job.applies_settings:
            raise RefusalError(*texts, "Nothing was changed.")
        self.warn(*texts)
        return {}

    def _misread(self, host: str) -> Iterator[tuple[str, str]]:
        scope = Scope(self._loader, inventory_variables(self._task, host))
        for name, value in scope.raw.items():
            if isinstance(value, str) and scope.templar.is_possibly_template(value):
                value = None
                if name in switches.with_boolean_default():  # another could hold a lookup that creates a key
                    with contextlib.suppress(AnsibleError):
                        value = scope[name]
            if switches.is_misread(name, value):
                yield name, str(value)

    def _text(self, name: str, value: str, hosts: list[str]) -> str:
        if name in extra_variables(self._task):
            remedy = f"""Pass -e '{{"{name}": false}}', or true."""
        else:
            remedy = "Write False or True with a capital in an INI file, and without quotes in YAML."
        return (
            f"{some_names(hosts)}: {name} is the text {value!r:.40}, which Kubespray takes for true. {remedy} "
            "A cluster that was deployed like this has it switched on."
        )
