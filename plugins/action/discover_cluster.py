"""See modules/discover_cluster.py."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleUndefinedVariable
from ansible.utils.unsafe_proxy import wrap_var
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import HostView, inventory_variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.inventory_files import is_ignored
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster import settings as cluster_settings
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import SETTINGS, Cluster

HIDDEN = ".credentials"


class ActionModule(Action):
    def act(self) -> dict[str, Any]:
        cluster, hosts = Cluster(self.variables["groups"]), self.variables["ansible_play_hosts"]
        visits = cluster.visits(self.variables["ansible_play_hosts_all"], hosts)
        found = {"visits": visits, "variables": {host: [] for host in hosts}, "settings": {}}
        if cluster.control_planes:
            found |= self._from_control_plane(cluster.control_planes[0], hosts)
        return {**wrap_var(found), "_ansible_no_log": True}  # an address may hold a password

    def _from_control_plane(self, first: str, hosts: list[str]) -> dict[str, Any]:
        view, given = HostView(self._task, first), inventory_variables(self._task, first)
        values = _rendered(view, given.keys() & {*cluster_settings.CLUSTER_WIDE, *cluster_settings.INHERITED})
        variables: dict[str, list[dict[str, Any]]] = {host: [] for host in hosts}
        for host in hosts if values else ():
            names = cluster_settings.lacking(given, inventory_variables(self._task, host))
            variables[host] = [{"host": host, "name": name, "value": values[name]} for name in names if name in values]
        folder = str(given.get("inventory_dir") or os.getcwd())
        settings = {"artifacts_dir": f"{folder}/artifacts", "credentials_dir": f"{folder}/credentials"}
        settings |= _rendered(view, SETTINGS)
        if "credentials_dir" not in given and self._needs_hidden_keys(folder):
            settings["credentials_dir"] = hidden = f"{folder}/{HIDDEN}"
            owners = dict.fromkeys([*hosts, *Cluster(self.variables["groups"]).control_planes])
            variables[hosts[0]] += [{"host": host, "name": "credentials_dir", "value": hidden} for host in owners]
        return {"variables": variables, "settings": settings}

    def _needs_hidden_keys(self, folder: str) -> bool:
        """Without our ansible.cfg, the next run would read credentials/ as inventory. Ansible skips a hidden folder."""
        sources = [Path(name).resolve() for name in self.variables["ansible_inventory_sources"]]
        is_read = not is_ignored("credentials") and any(map(Path(folder).resolve().is_relative_to, sources))
        return not Path(folder, "credentials").exists() and (is_read or Path(folder, HIDDEN).exists())


def _rendered(view: HostView, names: Iterable[str]) -> dict[str, Any]:
    """Without those that are not set, or that need what only a later task finds out."""
    values = {}
    for name in names:
        with contextlib.suppress(AnsibleUndefinedVariable):
            values[name] = view[name]
    return values
