"""The order in which apply.yml closes the differences."""

from __future__ import annotations

from collections.abc import Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._change.survey import PARTS
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.objects import STORED
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.report import Differences
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage, batches


def plan(found: Differences, serial: Sequence[object]) -> Plan:
    """With no stages while anything is unknown, or another playbook must come first."""
    summary = list(found.lines())
    if found.unknown or found.first:
        return Plan(summary + [f"Run {' and '.join(found.first)} first."] * bool(found.first), [])
    stages = [stage for part in PARTS for stage in _stages(found, part, serial)]
    for name, host in found.hosts.items():
        if any(change.file == STORED for change in host.changes):
            stages.append(Stage.together("Store the settings for control planes that join later", [name], "upload"))
        if host.proxy:
            title = "Restart kube-proxy on one node, then on a fifth at a time, by way of the API"
            stages.append(Stage.together(title, [name], "step", "proxy"))
    if stages:
        summary.append("apply.yml takes these steps, and drains no node:")
    return Plan(summary, stages, {"is_needed": bool(stages)}, needs_snapshot=bool(stages))


def _stages(found: Differences, part: str, serial: Sequence[object]) -> list[Stage]:
    """What is down goes first, since a step waits for the others to be healthy."""
    work = {name: host.work[part] for name, host in found.hosts.items() if part in host.work}
    restarts = {name: {*one.stale, *(file["component"] for file in one.files)} - {""} for name, one in work.items()}
    alike: dict[str, list[str]] = {}
    for name in sorted(work, key=lambda name: not (work[name].stale or not work[name].files)):
        title = f"Restart {', '.join(sorted(restarts[name]))}" if restarts[name] else "Write files, and restart nothing"
        alike.setdefault(title if work[name].files or work[name].stale else "Finish what was begun", []).append(name)
    stages, core = [], set(found.cluster.core)
    for title, names in alike.items():
        workers = [name for name in names if name not in core]
        turns = [[name] for name in names if name in core] + list(batches(workers, serial))
        stages.append(Stage(title, turns, "step", part))
    return stages
