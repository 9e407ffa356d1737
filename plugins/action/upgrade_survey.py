"""See modules/upgrade_survey.py."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import Any

from ansible.errors import AnsibleError
from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._layout import API_SERVER, CONTROL_PLANE, RUNTIME
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import last_line
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.actions import StepAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.inventory_flags import (
    ANY_VALUE,
    inventory_flags,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

GATES = "feature-gates"
URL_OPTIONS = {"username": "url_username", "password": "url_password", "force_basic_auth": "force_basic_auth"}


class ActionModule(StepAction):
    def act(self) -> dict[str, Any]:
        try:
            found = self.module("upgrade_survey", {**self.node_options, **self._questions()})["found"]
        except (RefusalError, AnsibleError) as error:
            found = {"downloads": {"fault": last_line(str(error))[-300:]}}
        return {"found": found, "_ansible_no_log": True}

    def _questions(self) -> dict[str, Any]:
        folders = [self.value(name) for name in ("local_release_dir", "bin_dir", "containerd_storage_dir")]
        downloads = list(self._downloads())
        files = [_file(name, one, self.value("download_validate_certs")) for name, one in downloads if one["file"]]
        images = [f"{one['repo']}:{one['tag']}" for __, one in downloads if one["container"]]
        if self._fetches and self._is_on("download_container") and self.name in self.cluster.nodes:
            images += map(self._image, ["kube-proxy", *CONTROL_PLANE * self.layout.is_control_plane])
        return {
            "folders": folders + [self.layout.etcd_data_dir] * self.layout.is_etcd,
            "files": files,
            "images": images if self.name in self.cluster.nodes else [],
            "pull": shlex.split(self.value("image_pull_command")),
            "programs": list(self._programs()) if images else [],
            "timeout": int(self.value("upgrade_guard_timeout")),
        }

    def _is_on(self, name: str) -> bool:
        return bool(boolean(self.value(name), strict=False))

    @property
    def _fetches(self) -> bool:
        """Others get their copies from that host, or from the controller."""
        if self._is_on("skip_downloads") or self._is_on("download_force_cache"):
            return False
        return not self._is_on("download_run_once") or self.name == self.value("download_delegate")

    def _downloads(self) -> Iterator[tuple[str, dict[str, Any]]]:
        groups, usual = set(self.variables["group_names"]), self.value("download_defaults")
        for name, one in self.value("downloads").items() if self._fetches else ():
            one = usual | one
            one |= {key: boolean(one[key], strict=False) for key in ("enabled", "file", "container")}
            one["container"] &= self._is_on("download_container")
            if one["enabled"] and (self._is_on("download_run_once") or groups.intersection(one["groups"])):
                yield name, one

    def _image(self, program: str) -> str:
        return f"{self.value('kubeadm_image_repo')}/{program}:v{self.value('kube_version')}"

    def _programs(self) -> Iterator[dict[str, Any]]:
        """The API server knows the kubelet's and kube-proxy's gates too."""
        if not self.layout.is_control_plane or self.value("container_manager") != RUNTIME:
            return
        wanted = inventory_flags(self._loader, self.variables)
        others = self.value("kubelet_feature_gates | default([]) + kube_proxy_feature_gates | default([])")
        for program in CONTROL_PLANE:
            named = wanted["args"][program] | wanted["patched"][program]
            gates = [gate for value in named.pop(GATES, ()) for gate in value.split(",")]
            flags = [f"--{name}={values[-1]}" for name, values in named.items() if values[-1] != ANY_VALUE]
            gates += others if program == API_SERVER else []
            yield {"image": self._image(program), "program": program, "flags": flags, "gates": gates}


def _file(name: str, download: dict[str, Any], validates: Any) -> dict[str, Any]:
    options = {ours: download[theirs] for theirs, ours in URL_OPTIONS.items() if theirs in download}
    found = {key: str(download.get(key)) for key in ("url", "dest", "checksum")}
    return {"name": name, **found, "options": {**options, "validate_certs": boolean(validates)}}
