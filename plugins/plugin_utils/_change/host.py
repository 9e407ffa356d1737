"""What differs on one host, and the work that would bring it to the inventory."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import parse_flags
from ansible_collections.sprayguard.core.plugins.module_utils._layout import RUNTIME, NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._change import settings, variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.changes import (
    UPGRADE,
    Change,
    carried_over,
    compare,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.rendering import Rendered
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

SLACK_SECONDS = 2  # between a file's time and a process's


@dataclass
class Work:
    files: list[dict[str, Any]] = field(default_factory=list, repr=False)  # for the module `rollout`
    stale: list[str] = field(default_factory=list)  # components that have not taken up their files


@dataclass
class Found:
    """It travels as a dict. Only `work` and `proxy` may hold secrets, once the changes are masked."""

    has_joined: bool = True
    fault: str = ""
    node: str = ""
    changes: list[Change] = field(default_factory=list)
    stale: list[dict[str, str]] = field(default_factory=list)  # `component` and `why`
    work: dict[str, Work] = field(default_factory=dict)  # by part
    variables: list[str] | None = None  # that have changed; None if the host has no record
    state: dict[str, str] = field(default_factory=dict)  # by part, a digest of its files
    wishes: str = ""  # a digest of what the inventory asks of it
    nodes: list[str] | None = None  # the API's, if this host has asked
    proxy: str = field(default="", repr=False)  # kube-proxy's settings, if its pods must restart

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> Found:
        changes, work = [Change(**one) for one in stored["changes"]], stored["work"]
        return cls(**{**stored, "changes": changes, "work": {part: Work(**one) for part, one in work.items()}})


@dataclass
class Comparison:
    layout: NodeLayout
    wanted: Mapping[str, Sequence[Rendered]]  # by part
    versions: Mapping[str, str]  # by component
    variables: Mapping[str, str]  # their digests
    seen: Mapping[str, Any]  # the answer of the module plan_survey
    right: dict[str, str] = field(default_factory=dict)  # the digests of the files that are as they should be

    def judge(self) -> Found:
        found = Found(node=self.seen["node"], changes=list(self._versions()))
        if "kubeadm_fault" in self.seen and not found.changes:
            raise RefusalError(self.seen["kubeadm_fault"])
        parts = {part: list(files) for part, files in self.wanted.items()}
        for name, text in ({} if found.changes else self.seen.get("manifests", {})).items():
            path = self.layout.manifest(name)
            file = Rendered(path, carried_over(self._text(path), text), name, "0600")
            parts.setdefault("etcd" if name == "etcd" else "control_plane", []).append(file)
        for part, files in parts.items():
            work = Work()
            for file in files:
                self._judge_file(file, found, work)
            if work.files or work.stale or part in self.seen["unfinished"]:
                found.work[part] = work
            found.state[part] = self.digest([self._text(file.path) for file in files])
        found.stale += [{"component": part, "why": "a change is unfinished"} for part in self.seen["unfinished"]]
        if "variables" in self.seen["record"]:
            found.variables = variables.changed(self.seen["record"]["variables"], self.variables)
        texts = [file.content for files in self.wanted.values() for file in files]
        found.wishes = self.digest([variables.lasting(self.variables), self.versions, texts])
        return found

    def record(self, with_variables: bool) -> dict[str, Any]:
        """A file that is wrong keeps its earlier digest, so that an edit stays known as one."""
        before = self.seen["record"]
        record = {**before, "files": {**before.get("files", {}), **self.right}}
        return {**record, "variables": dict(self.variables)} if with_variables else record

    def digest(self, content: object) -> str:
        """With the machine's id, so that nobody can try passwords against a report."""
        return hashlib.sha256(json.dumps([self.seen["machine"], content], sort_keys=True).encode()).hexdigest()[:16]

    def _text(self, path: str) -> str:
        return str(self.seen["files"].get(path, {}).get("text", ""))

    def _versions(self) -> Iterator[Change]:
        for name, running in self.seen["versions"].items():
            if running != self.versions[name]:
                yield Change(name, "", "version", running, self.versions[name], UPGRADE)

    def _judge_file(self, file: Rendered, found: Found, work: Work) -> None:
        text, is_manifest = self._text(file.path), file.path == self.layout.manifest(file.component)
        label = file.component or (RUNTIME if file.path.endswith(".toml") else "kubeadm")
        try:
            new = settings.read(file.path, file.content)
        except settings.UnreadableError as error:
            raise RefusalError(f"with these variables, {file.path} cannot be made: {error}") from None
        try:
            changes = list(compare(label, file.path, settings.read(file.path, text), new))
        except settings.UnreadableError as error:
            changes = [Change(label, file.path, "its content", str(error), "as the inventory says")]
        if changes:
            noted = self.seen["record"].get("files", {}).get(file.path)
            found.changes += [replace(one, by_hand=noted not in (None, self.digest(text))) for one in changes]
            component = "" if file.component == "kubeadm" else file.component
            work.files.append({**file.for_rollout(), "component": component, "watched": is_manifest})
        else:
            self.right[file.path] = self.digest(text)
        if why := self._staleness(file, is_manifest, bool(changes)):
            if (entry := {"component": file.component, "why": why}) not in found.stale:
                found.stale.append(entry)
            work.stale = sorted({*work.stale, file.component})

    def _staleness(self, file: Rendered, is_manifest: bool, differs: bool) -> str:
        if file.component in ("", "kubeadm") or file.is_staged:
            return ""
        if not (process := self.seen["processes"].get(file.component)):
            return "it is not running"
        if differs:
            return ""
        if is_manifest:
            (pod,) = settings.documents(file.content)
            own = next(one for one in pod["spec"]["containers"] if one["name"] == file.component)
            wanted = parse_flags([*own["command"], *own.get("args", ())])
            odd = [change.setting for change in compare("", file.path, _dashed(process["flags"]), _dashed(wanted))]
            odd = [name for name in odd if "$(" not in _dashed(wanted).get(name, "")]  # the kubelet fills that in
        elif "environment" in process:
            loaded = settings.read(file.path, "\n".join(process["environment"]))
            wanted_now = {name: value.strip("\"'") for name, value in settings.read(file.path, file.content).items()}
            odd = [change.setting for change in compare("", file.path, loaded, wanted_now)]
            odd = [name for name in odd if not re.search("^ETCDCTL_|_FILE$", name)]  # it may work from copies
        else:
            is_late = self.seen["files"].get(file.path, {}).get("written", 0) > process["started"] + SLACK_SECONDS
            return f"{file.path} was written after it started" if is_late and "etcd" not in file.component else ""
        return f"it runs with another {', '.join(odd)} than {file.path} has" if odd else ""


def _dashed(flags: Mapping[str, Sequence[str]]) -> settings.Settings:
    return {f"--{name}": " ".join(values) for name, values in flags.items()}
