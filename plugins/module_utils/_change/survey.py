"""A node's files, versions and processes. It changes nothing outside the scratch folder."""

from __future__ import annotations

import contextlib
import os
import re
from dataclasses import dataclass
from typing import Any, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read, write_file
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests, processes
from ansible_collections.sprayguard.core.plugins.module_utils._layout import (
    API_SERVER,
    CONTROL_PLANE,
    KUBELET,
    RUNTIME,
    NodeLayout,
)

RECORD, VERSION = "applied", 1
# In the order in which they are applied. The API servers may begin to check the kubelets' certificates.
PARTS = ("runtime", "etcd", "kubelet", "control_plane")


@dataclass(frozen=True)
class Survey:
    layout: NodeLayout
    scratch: str

    @property
    def pods(self) -> Sequence[str]:
        has_etcd = self.layout.is_etcd and kinds.member(self.layout).is_pod
        return (*CONTROL_PLANE, *["etcd"] * has_etcd) if self.layout.is_control_plane else ()

    def has_joined(self, is_node: bool) -> bool:
        needed = [self.layout.kubeconfig(KUBELET)] * is_node + [self.layout.manifest()] * self.layout.is_control_plane
        return all(map(os.path.exists, needed + [member.settings_file for member in kinds.members(self.layout)][:1]))

    def take(self, files: Sequence[Mapping[str, str]]) -> dict[str, Any]:
        readers = {file["component"] for file in files} - {"", "kubeadm"} | set(self.pods)
        paths = [*(file["path"] for file in files), *map(self.layout.manifest, self.pods)]
        return {
            "node": self.layout.node_name,
            "machine": read(f"{self.layout.root}/etc/machine-id") or "",
            "files": {path: _file(path) for path in paths if os.path.exists(path)},
            "versions": dict(self._versions(readers)),
            "processes": dict(self._processes(readers)),
            "unfinished": [part for part in PARTS if os.path.exists(self.layout.journal(part))],
            "record": self._record(),
        }

    def with_patches(self, config: str, patches: Sequence[Mapping[str, str]]) -> str:
        """kubeadm's configuration, pointed at the inventory's patches and not at the node's."""
        for patch in patches:
            write_file(f"{self.scratch}/patches/{os.path.basename(patch['path'])}", patch["content"])
        return re.sub(r"(?m)^(patches:\n  directory: ).*", lambda found: f"{found[1]}{self.scratch}/patches", config)

    def manifests(self, config: str) -> dict[str, str]:
        kubeadm = self.layout.program("kubeadm")
        made = manifests.generate(kubeadm, config, self.scratch)
        return {**made, **(manifests.generate(kubeadm, config, self.scratch, ["etcd"]) if "etcd" in self.pods else {})}

    def _record(self) -> dict[str, Any]:
        path = self.layout.record(RECORD)
        try:
            record = records.load(path, VERSION, files=dict) or {}
        except records.DamagedError as error:
            raise NodeError(f"{path} {records.damage(error)}. Delete it, and run cluster.yml") from None
        if record.get("version", VERSION) != VERSION:
            raise NodeError(f"{path} is from a later Sprayguard. Use that release")
        return record

    def _versions(self, readers: set[str]) -> Iterator[tuple[str, str]]:
        for name in sorted(readers & {API_SERVER, KUBELET, RUNTIME, "etcd"}):
            if name in self.pods:
                text = manifests.version(read(self.layout.manifest(name)) or "")
            elif name != "etcd" or kinds.member(self.layout).is_native:
                text = Host(self.layout).run(name, "--version")
            else:
                text = "".join(re.findall(r"etcd:v\S+", read(self.layout.program(name)) or ""))
            yield name, "".join(re.findall(r"\d+\.\d+\.\d+", text)[:1])

    def _processes(self, readers: set[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Of those that run."""
        pods = processes.running(self.pods, [self.layout.config_dir, self.layout.cert_dir])
        for name in readers:
            with contextlib.suppress(FileNotFoundError, ProcessLookupError, KeyError):
                if name in self.pods:
                    started = processes.started_at(os.path.dirname(pods[name].root))
                    yield name, {"started": started, "flags": pods[name].flags}
                    continue
                folder = f"/proc/{Host(self.layout).unit_property(name, 'MainPID') or 0}"
                found: dict[str, Any] = {"started": processes.started_at(folder)}
                if name.startswith("etcd") and kinds.member(self.layout).is_native:
                    with open(f"{folder}/environ", errors="replace") as file:
                        found["environment"] = [line for line in file.read().split("\0") if line.startswith("ETCD_")]
                yield name, found


def _file(path: str) -> dict[str, Any]:
    try:
        return {"text": (records.read_small(path) or b"").decode(errors="replace"), "written": os.stat(path).st_mtime}
    except records.DamagedError as error:
        raise NodeError(f"{path} {records.damage(error)}. Copy it from another host") from None
