"""The check of how old the last good backup and the last drill are."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels
from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import age, made_at
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import (
    CLUSTER,
    Backups,
    Observed,
    Row,
    Status,
)

DAY = 86400
GRACE = 3600  # for a backup to be made and uploaded


def on_controller(folder: str, drill_report: str, cluster_name: str) -> dict[str, Any]:
    """The fields of Backups that the controller's own files tell."""
    ours = [label for label in labels.present(folder).values() if label["cluster_name"] == cluster_name]
    found: dict[str, Any] = {"newest": made_at(ours[0])} if ours else {}
    with contextlib.suppress(OSError, ValueError):
        if report := records.load(drill_report, 1, time=str, result=str):
            found |= {"drill": datetime.fromisoformat(report.get("time", "")).timestamp()}
            found |= {"drill_failed": report.get("result") != "passed"}
    return found


def backup(cluster: Observed) -> Iterator[Row]:
    known = cluster.backups
    states = {host.name: host.seen["backup"] for host in cluster.control_planes if host.seen.get("backup")}
    if known.is_scheduled and not cluster.unborn:
        yield from _hosts(cluster, states)
        yield _scheduled(cluster, states)
    else:
        for name in () if known.is_scheduled else states:
            yield _row(name, Status.WARNING, "it has a timer, though backup_schedule is unset; run backup.yml")
        yield _by_hand(known, cluster.now)
    if known.newest or any(state.get("good") for state in states.values()):
        yield _drill(known, [state["drill"] for state in states.values() if state.get("drill")], cluster.now)


def _row(host: str, status: Status, detail: str) -> Row:
    return Row(host, status, detail, lasting=True)


def _bad(known: Backups) -> Status:
    """A job that puts the backups off, or that ends an outage, must not fail for that."""
    return Status.FAILED if known.is_strict else Status.WARNING


def _hosts(cluster: Observed, states: Mapping[str, Any]) -> Iterator[Row]:
    for host in cluster.joined(cluster.control_planes):
        state = states.get(host.name)
        if not state:
            yield _row(host.name, _bad(cluster.backups), "it has no backup timer, or a damaged report; run backup.yml")
        elif state.get("upload_error"):
            detail = f"{state.get('waiting')} wait for backup_remote: {state['upload_error']}"
            yield _row(host.name, Status.WARNING, detail)
    if len({state["order"] for state in states.values()}) > 1:
        yield _row(CLUSTER, Status.WARNING, "the control planes have different schedules or keys; run backup.yml")


def _scheduled(cluster: Observed, states: Mapping[str, Any]) -> Row:
    if not states:
        return _row(
            CLUSTER, Status.UNKNOWN if cluster.backups.is_strict else Status.WARNING, "no host reports a backup"
        )
    causes = "".join(f"; {name}: {state['error']}" for name, state in states.items() if state.get("error"))
    good = [state for state in states.values() if state.get("good")]
    if not good:
        waited = cluster.now - min(state["since"] for state in states.values())
        if waited < GRACE:
            return _row(
                CLUSTER, Status.SKIPPED, f"the schedule is {age(waited)} old, and has no good backup yet{causes}"
            )
        return _row(CLUSTER, _bad(cluster.backups), f"the schedule has given no good backup in {age(waited)}{causes}")
    last = max(good, key=lambda state: state["good"]["time"])
    detail = f"the last good backup, {last['good']['id']}, is {age(cluster.now - last['good']['time'])} old"
    if (late := cluster.now - last["next"]) > GRACE:
        return _row(CLUSTER, _bad(cluster.backups), f"{detail}, and the next is {age(late)} late{causes}")
    if problems := last["good"]["problems"]:
        return _row(CLUSTER, Status.WARNING, f"{detail}, and incomplete: {' '.join(problems)}")
    return _row(CLUSTER, Status.OK, detail)


def _by_hand(known: Backups, now: float) -> Row:
    if not known.newest:
        return _row(CLUSTER, Status.SKIPPED, "there is no backup yet; set backup_schedule, or run backup.yml")
    detail = f"the newest backup in backup_dir is {age(now - known.newest)} old"
    if now - known.newest > known.warn_days * DAY:
        return _row(CLUSTER, Status.WARNING, f"{detail}; set backup_schedule, or run backup.yml")
    return _row(CLUSTER, Status.OK, detail)


def _drill(known: Backups, noted: list[float], now: float) -> Row:
    """The control planes know of passed drills from any controller."""
    last = max([known.drill, *noted])
    if not last:
        return _row(CLUSTER, Status.WARNING, "no backup has been proven to restore; run restore_drill.yml")
    if known.drill_failed and last == known.drill:
        return _row(CLUSTER, Status.WARNING, f"the last drill failed, {age(now - last)} ago; see drill.json")
    if now - last > known.drill_warn_days * DAY:
        return _row(CLUSTER, Status.WARNING, f"the last drill passed {age(now - last)} ago; run restore_drill.yml")
    return _row(CLUSTER, Status.OK, f"the last drill passed {age(now - last)} ago")
