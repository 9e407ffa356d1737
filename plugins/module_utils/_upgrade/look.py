"""What one host can find out before an upgrade. It pulls the new images, and changes nothing else."""

from __future__ import annotations

import os
import re
import shutil
import uuid
from dataclasses import dataclass
from typing import Any, Iterator, Mapping, Sequence

from ansible.module_utils.urls import open_url
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import call, run
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components

_DEPRECATED = re.compile(r"^apiserver_requested_deprecated_apis\{(.*)\} 1", re.MULTILINE)
_COMPLAINT = re.compile(r"unknown flag: --[\w-]+|unrecognized feature gate: \w+|cannot set feature gate \w+[^,\]\n]*")
MOST_TRIES = 20


@dataclass(frozen=True)
class Look:
    parts: Components
    timeout: int

    def free_bytes(self, folders: Sequence[str]) -> dict[str, int]:
        return {folder: shutil.disk_usage(folder).free for folder in folders if os.path.isdir(folder)}

    def etcd_faults(self) -> Iterator[str]:
        for member in self.parts.etcd.values():
            try:
                member.require_quorum()
                if alarms := member.etcdctl().run("alarm", "list").split():
                    yield f"{member.name} has the {alarms[-1]}"
            except NodeError as error:
                yield f"{member.name} is not healthy ({error})"

    def etcd_version(self) -> str:
        status = self.parts.etcd["etcd"].etcdctl().run("endpoint", "status", "--write-out=json")
        return "".join(re.findall(r'"version":"([\d.]+)', status)[:1])

    def deprecated_apis(self) -> list[dict[str, str]]:
        """That this API server was asked for since it started."""
        metrics = self._kubectl.raw("/metrics")
        if "apiserver_request_total" not in metrics:
            raise NodeError("its metrics are not an API server's")
        return [dict(re.findall(r'(\w+)="([^"]*)"', labels)) for labels in _DEPRECATED.findall(metrics)]

    def blocking_budgets(self) -> list[str]:
        budgets = self._kubectl.items("/apis/policy/v1/poddisruptionbudgets")
        return [
            f"{one['metadata']['namespace']}/{one['metadata']['name']}"
            for one in budgets
            if one["status"].get("expectedPods") and not one["status"].get("disruptionsAllowed")
        ]

    def unfetchable(
        self, files: Sequence[Mapping[str, Any]], images: Sequence[str], pull: Sequence[str]
    ) -> dict[str, str]:
        """Why, by name. A file that is there already needs no mirror."""
        faults = {}
        for file in files:
            if os.path.isfile(file["dest"]) and file["checksum"] == f"sha256:{sha256(file['dest'])}":
                continue
            try:
                open_url(file["url"], timeout=30, **file["options"]).close()
            except (OSError, ValueError) as error:
                faults[file["name"]] = str(error)
        for image in images:
            try:
                if call([self.parts.layout.program("crictl"), "inspecti", image], 60).status:
                    run(*pull, image, timeout=self.timeout)
            except NodeError as error:
                faults[image] = str(error)[-200:]
        return faults

    def complaints(self, image: str, program: str, flags: Sequence[str], gates: Sequence[str]) -> list[str]:
        """What the new program has against these. It runs with no network and no file of the host, and ends at once."""
        found: list[str] = []
        for __ in range(MOST_TRIES):
            words = [program, *flags, *(f"--feature-gates={gate}" for gate in gates), "--version"]
            ctr = self.parts.layout.program("ctr"), "--namespace=k8s.io", "run", "--rm", "--read-only"
            ended = call([*ctr, image, f"sprayguard-{uuid.uuid4().hex}", *words], self.timeout)
            if not ended.status:
                return found
            if not (named := _COMPLAINT.findall(ended.errors + ended.output)):
                raise NodeError(f"{program} could not be tried: {ended.errors.strip()[-300:]}")
            found += [one for one in dict.fromkeys(named) if one not in found]
            gone = set(re.findall(r"[\w-]+", " ".join(named)))
            flags, gates = ([one for one in some if one.partition("=")[0] not in gone] for some in (flags, gates))
        return found

    @property
    def _kubectl(self) -> Kubectl:
        return Kubectl.of_node(self.parts.layout, self.parts.server, 120)
