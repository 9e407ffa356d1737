"""kube-bench as an auditor would run it, and why its answers differ from the report's."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._bench.config import ETCD_FILE_CHECKS
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import HOST_ETCD_NOTES, Node

STATES = ("PASS", "FAIL", "WARN", "INFO")
_LINE = re.compile(rf"^\[({'|'.join(STATES)})\] (\d+(?:\.\d+)+) ", re.MULTILINE)


def compare(nodes: Sequence[Node], controls: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    known, totals = {control["id"]: place for place, control in enumerate(controls)}, []
    results = {(control["id"], result["node"]): result for control in controls for result in control["results"]}
    differences: dict[tuple[str, ...], list[str]] = {}
    for node in (node for node in nodes if "raw" in node.scan):
        states = {number: state for state, number in _LINE.findall(node.scan["raw"]["output"]) if number in known}
        counts = Counter(states.values())
        error = node.scan["raw"]["error"] or ("" if states else "kube-bench printed no result")
        totals.append({"node": node.name, "error": error, **{state.lower(): counts[state] for state in STATES}})
        for number, state in states.items():
            result = results.get((number, node.name))
            verdict = result["verdict"] if result else "not_applicable"
            # kube-bench says WARN of an unscored check whether its test fails or it has none.
            if (state == "PASS") != (verdict == "pass") or (state == "FAIL" and verdict != "fail"):
                key = number, state.lower(), verdict, _reason(number, node, result)
                differences.setdefault(key, []).append(node.name)
    fields = ("id", "raw", "verdict", "reason")
    listed = [{**dict(zip(fields, key, strict=True)), "nodes": names} for key, names in differences.items()]
    return {"totals": totals, "differences": sorted(listed, key=lambda entry: known[entry["id"]])}


def _reason(number: str, node: Node, result: Mapping[str, Any] | None) -> str:
    if not result:
        return "It is judged on etcd's own hosts." if number in ETCD_FILE_CHECKS else "It is judged on other nodes."
    if number in node.findings:
        return f"{result['command'] or 'Sprayguard decides it'}. Expected: {result['expected'] or 'a person judges'}."
    if result["verdict"] not in ("pass", "fail"):
        return str(result["note"])
    if node.host_etcd and number in HOST_ETCD_NOTES:
        return HOST_ETCD_NOTES[number]
    return "By itself, kube-bench guesses the file or folder. For this report it is given the one that the node uses."
