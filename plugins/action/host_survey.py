"""See modules/host_survey.py."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import inventory_variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._hosts import questions, rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

URLS = ("kubeadm_download_url", "cni_download_url", "crictl_download_url")
NO_DOWNLOADS = ("skip_downloads", "download_force_cache", "download_run_once", "download_localhost")


class ActionModule(HostAction):
    def act(self) -> dict[str, Any]:
        """Whether a job may go on without a host is for the job to say. A local one only stands for a node."""
        if self._connection.transport.endswith("local"):
            return {}
        try:
            return {"host": asdict(self._ask())}
        except (RefusalError, AnsibleError, ValueError):
            return {}

    def _ask(self) -> rules.Host:
        is_node, targets = self.name in self.cluster.nodes, dict[tuple[str, int], str]()
        for other, port in questions.ports(self.cluster, self.name, int(self.value("kube_apiserver_port"))):
            if address := self._address_of(other):
                targets[other, port] = address
        targets |= {(rules.MIRROR + server, port): server for server, port in (self._servers() if is_node else ())}
        commands = questions.commands(self.layout, self.value("containerd_storage_dir"), targets)
        began = time.time()
        answers = Survey.taken(self.name, Questions({}, {}, commands=commands), self.shell).files
        sets_dns = bool(self.value("upstream_dns_servers | default([]) or nameservers | default([])"))
        return rules.Host.of(self.name, answers, (began, time.time()), self.layout.node if is_node else None, sets_dns)

    def _address_of(self, name: str) -> str:
        """Only one that the inventory gives for the cluster's traffic. SSH may come by another way."""
        suffix = "" if self.layout.is_ipv4 else "6"
        view = Scope(self._loader, inventory_variables(self._task, name))
        with contextlib.suppress(AnsibleError):
            return str(view.get(f"access_ip{suffix}", "") or view.get(f"ip{suffix}", ""))
        return ""

    def _servers(self) -> Iterator[tuple[str, int]]:
        """Those that this host would download from itself, or its proxy."""
        if any(boolean(self.value(name), strict=False) for name in NO_DOWNLOADS):
            return
        view = Scope(self._loader, {"ansible_architecture": "x86_64", "ansible_system": "Linux", **self.variables})
        registry = str(view["kube_image_repo"]).partition("/")[0]
        has_mirror = any(entry.get("prefix") == registry for entry in view.get("containerd_registries_mirrors", ()))
        urls = [str(view[name]) for name in URLS] + [registry] * (
            view["container_manager"] == "containerd" and not has_mirror
        )
        proxy = questions.server_of(str(view.get("https_proxy", "") or view.get("http_proxy", "")))
        direct = f"{view.get('no_proxy', '')},{view.get('additional_no_proxy', '')}"
        for server in filter(None, map(questions.server_of, urls)):
            yield proxy if proxy and not questions.is_direct(server[0], direct) else server
