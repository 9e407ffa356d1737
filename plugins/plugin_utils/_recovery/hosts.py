"""What the control planes and etcd members were found to be, and the note on one that is yet to join."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from shlex import quote
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._recovery.retire import PLANE
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey

NOTE, VERSION = "joining", 1
# Kubespray starts a new member once before it adds it. For the events' etcd it forgets to ignore that this fails.
_PATIENT = "[Unit]\nStartLimitIntervalSec=0\n\n[Service]\nType=simple\nRestartSec=2s\n"


@dataclass(frozen=True)
class Seen:
    """A part is the control plane, or the member of one of etcd's clusters."""

    name: str
    node: str
    parts: Collection[str]  # which the inventory gives it
    held: Collection[str] = ()  # of which it has files
    noted: Collection[str] = ()  # which an earlier run has begun to replace
    members: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # see module_utils/_recovery/look.py
    server: str = ""
    nodes: Mapping[str, bool] | None = None  # whether each control plane is Ready, if this one's API server is
    fault: str = ""

    def is_healthy(self, part: str) -> bool:
        return self.nodes is not None if part == PLANE else "peers" in self.members.get(part, {})


def parts(layout: NodeLayout) -> list[str]:
    return [*([PLANE] if layout.is_control_plane else []), *(member.cluster for member in kinds.members(layout))]


def questions(layout: NodeLayout) -> Questions:
    """For the shell, as a new machine may have no Python."""
    files = {"note": layout.record(NOTE), "manifest": layout.manifest(), "kubelet": f"{layout.kubelet_dir}/config.yaml"}
    return Questions({}, files, {member.cluster: member.data for member in kinds.members(layout)})


def first_look(layout: NodeLayout, survey: Survey) -> dict[str, Any]:
    """Fields of Seen."""
    held = [*survey.folders, *([PLANE] if layout.is_control_plane and survey.files.keys() - {"note"} else [])]
    return {"held": held, "noted": survey.record("note", VERSION, parts=list).get("parts", [])}


def _drop_in(layout: NodeLayout) -> str:
    return f"{layout.unit(kinds.member(layout, EVENTS).name)}.d/sprayguard-joining.conf"


def noting(layout: NodeLayout, joining: Collection[str]) -> str:
    """A shell script."""
    files = {layout.record(NOTE): json.dumps({"version": VERSION, "parts": sorted(joining)})}
    files |= {_drop_in(layout): _PATIENT} if EVENTS in joining else {}
    steps = [f"mkdir -p {quote(layout.config_dir)}", f"mkdir -p -m 700 {quote(layout.state_dir)}"]
    for path, text in files.items():
        steps += [f"mkdir -p {quote(path.rpartition('/')[0])}", f"printf %s {quote(text)} >{quote(path)}.part"]
        steps += ["sync", f"mv {quote(path)}.part {quote(path)}"]
    return " && ".join(steps)


def unnoting(layout: NodeLayout) -> str:
    drop_in = quote(_drop_in(layout))
    reload = f"if [ -e {drop_in} ]; then rm {drop_in} && systemctl daemon-reload; fi"
    return f"{reload} && rm -f {quote(layout.record(NOTE))}"
