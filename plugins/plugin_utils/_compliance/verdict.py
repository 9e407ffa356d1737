"""The JSON report, from which the other formats are made."""

from __future__ import annotations

import datetime
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._bench.config import BENCHMARK
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.catalog import ADDITIONAL, CLUSTER, Control
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import Node, Outcome, outcome
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.waivers import expired

FORMAT = 1
STATUSES = ("fail", "unknown", "unscanned", "waived", "manual", "pass", "not_applicable")  # the worst comes first
BAD = STATUSES[:3]
KINDS = ("scored", "additional", "manual")


def document(cluster: str, catalog: Sequence[Control], nodes: Sequence[Node], now: datetime.datetime) -> dict[str, Any]:
    controls = [_control(control, nodes, now.date()) for control in (*catalog, *ADDITIONAL)]
    summary = {kind: _count([control for control in controls if control["kind"] == kind]) for kind in KINDS}
    good = catalog and not any(node.error for node in nodes) and not any(c["status"] in BAD for c in controls)
    report = {
        "version": FORMAT,
        "cluster": cluster,
        "time": now.isoformat(timespec="seconds"),
        "benchmark": BENCHMARK,
        "verdict": "passed" if good else "failed",
        "summary": summary,
        "nodes": [_node(node) for node in nodes],
        "waivers": _waivers(nodes, controls, now.date()),
        "controls": controls,
    }
    return dict(printable(report))


def printable(data: Any) -> Any:
    """Spell out what would steer a terminal, reorder a page or break XML."""
    if isinstance(data, str):
        return data if data.isprintable() else "".join(map(_spell, data))
    if isinstance(data, Mapping):
        return {key: printable(value) for key, value in data.items()}
    return [printable(item) for item in data] if isinstance(data, list | tuple) else data


def _spell(character: str) -> str:
    harmless = character == "\n" or unicodedata.category(character)[0] != "C"
    return character if harmless else character.encode("unicode_escape").decode()


def _control(control: Control, nodes: Sequence[Node], today: datetime.date) -> dict[str, Any]:
    asked = [node for node in nodes if control.id in node.scan.get("checks", {})]
    subjects = asked[:1] if control.role == CLUSTER else [node for node in nodes if control.role in node.roles]
    results = [_waive(outcome(control, node), control, node, today) for node in subjects]
    unjudged = "manual" if control.kind == "manual" else "unknown"
    return {
        "id": control.id,
        "title": control.title,
        "section": control.section,
        "kind": control.kind,
        "status": min((result.status for result in results), key=STATUSES.index, default=unjudged),
        # A node's copy has its paths filled in.
        "remedy": asked[0].scan["checks"][control.id]["remedy"] if asked else control.remedy,
        "results": [asdict(result) for result in results],
    }


def _waive(result: Outcome, control: Control, node: Node, today: datetime.date) -> Outcome:
    waivers = [waiver for waiver in node.waivers if waiver["id"] == control.id]
    if waivers and result.status in ("fail", "unknown"):
        valid = next((waiver for waiver in waivers if not expired(waiver, today)), None)
        if valid:
            result.status, result.waiver = "waived", valid["reason"]
        else:
            result.note = f"{result.note} Its waiver expired on {waivers[0]['expires']}.".strip()
    return result


def _count(controls: Sequence[Mapping[str, Any]]) -> dict[str, int]:
    return {"total": len(controls), **{status: sum(c["status"] == status for c in controls) for status in STATUSES}}


def _node(node: Node) -> dict[str, Any]:
    scanner = None if node.error else {"version": node.scan["version"], **node.scanner}
    return {"name": node.name, "roles": node.roles, "scanned": not node.error, "reason": node.error, "scanner": scanner}


def _waivers(
    nodes: Sequence[Node], controls: Sequence[Mapping[str, Any]], today: datetime.date
) -> list[dict[str, Any]]:
    results = {control["id"]: control["results"] for control in controls}
    found = []
    for waiver in {tuple(waiver.values()): waiver for node in nodes for waiver in node.waivers}.values():
        used = [result["node"] for result in results.get(waiver["id"], []) if result["waiver"] == waiver["reason"]]
        if waiver["id"] not in results:
            state = "no such control"
        else:
            state = "expired" if expired(waiver, today) else "in use" if used else "unused"
        found.append({**waiver, "state": state, "nodes": used if state == "in use" else []})
    return found
