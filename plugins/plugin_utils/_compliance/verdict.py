"""The JSON report, from which the other formats are made."""

from __future__ import annotations

import datetime
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._bench.config import BENCHMARK
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import attestations, raw, waivers
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.catalog import (
    ADDITIONAL,
    CLUSTER,
    QUESTIONS,
    Control,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.finding import shortened
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import Node, Outcome, outcome

FORMAT = 1
STATUSES = ("fail", "unknown", "unscanned", "waived", "manual", "pass", "not_applicable")  # the worst comes first
VERDICTS = ("fail", "unknown", "manual", "attested", "pass", "not_applicable")  # likewise
BAD = VERDICTS[:2]
KINDS = ("scored", "additional", "manual")


def document(
    cluster: str,
    catalog: Sequence[Control],
    nodes: Sequence[Node],
    now: datetime.datetime,
    attested: Sequence[attestations.Attestation] = (),
    fail_on: str = "scored",
) -> dict[str, Any]:
    controls = [_control(control, nodes, now.date()) for control in (*catalog, *ADDITIONAL)]
    stated = attestations.apply(attested, controls, now.date())
    summary = {kind: _count([control for control in controls if control["kind"] == kind]) for kind in KINDS}
    good = catalog and not any(node.error for node in nodes) and not any(fails_run(c, fail_on) for c in controls)
    verdicts = [control["verdict"] for control in controls[: len(catalog)]]
    return {
        "version": FORMAT,
        "cluster": cluster,
        "time": now.isoformat(timespec="seconds"),
        "benchmark": BENCHMARK,
        "verdict": "passed" if good else "failed",
        "fail_on": fail_on,
        "summary": summary,
        "verdicts": {"total": len(verdicts), **{name: verdicts.count(name) for name in VERDICTS}},
        "nodes": [_node(node) for node in nodes],
        "waivers": _waivers(nodes, controls, now.date()),
        "attestations": stated,
        "raw": raw.compare(nodes, controls),
        "controls": controls,
    }


def is_open(item: Mapping[str, Any]) -> bool:
    """Whether a control, or one of its results, has failed or is unknown, and has no waiver."""
    if item.get("results"):
        return any(map(is_open, item["results"]))
    return item["verdict"] in BAD and not item.get("waiver")


def fails_run(control: Mapping[str, Any], fail_on: str) -> bool:
    return (control["kind"] != "manual" or fail_on == "all") and is_open(control)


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
    is_once = control.role == CLUSTER
    subjects = [node for node in nodes if (node.speaks_for_cluster if is_once else control.role in node.roles)]
    results = [_waive(outcome(control, node), control, node, today) for node in subjects]
    unjudged = "manual" if control.kind == "manual" else "unknown"
    return {
        "id": control.id,
        "title": control.title,
        "section": control.section,
        "kind": control.kind,
        "status": min((result.status for result in results), key=STATUSES.index, default=unjudged),
        "verdict": min(
            (result.verdict for result in results),
            key=VERDICTS.index,
            default="manual" if control.id in QUESTIONS else "unknown",
        ),
        # A node's copy has its paths filled in.
        "remedy": asked[0].scan["checks"][control.id]["remedy"] if asked else control.remedy,
        "results": [vars(result) for result in results],
    }


def _waive(result: Outcome, control: Control, node: Node, today: datetime.date) -> Outcome:
    own = [waiver for waiver in node.waivers if waiver["id"] == control.id]
    if not own or node.error or result.verdict not in BAD:
        return result
    valid = [waiver for waiver in own if not waivers.expired(waiver, today)]
    result.waiver = next((waiver["reason"] for waiver in valid if "objects" not in waiver), "")
    if not valid:
        result.note = f"{result.note} Its waiver expired on {own[0]['expires']}.".strip()
    elif not result.waiver:
        result.accepted = waivers.named(valid, result.objects)
        reasons = {entry["object"]: entry["reason"] for entry in result.accepted}
        if rest := [name for name in result.objects if name not in reasons]:
            result.evidence = shortened(rest)
            result.note = f"{len(reasons)} more are waived." if reasons else result.note
        else:
            result.waiver = "; ".join(dict.fromkeys(reasons.values()))
    if result.waiver and control.kind != "manual":
        result.status = "waived"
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
    for waiver in {repr(waiver): waiver for node in nodes for waiver in node.waivers}.values():
        used = [
            result["node"]
            for result in results.get(waiver["id"], [])
            if waiver["reason"] in (result["waiver"], *(entry["reason"] for entry in result["accepted"]))
        ]
        if waiver["id"] not in results:
            state = "no such control"
        else:
            state = "expired" if waivers.expired(waiver, today) else "in use" if used else "unused"
        found.append({"objects": [], **waiver, "state": state, "nodes": used if state == "in use" else []})
    return found
