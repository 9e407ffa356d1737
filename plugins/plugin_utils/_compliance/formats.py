"""The report for a terminal, for CI and for an auditor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

import jinja2
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.verdict import BAD, STATUSES

Report = Mapping[str, Any]
MOST_NAMES = 6


def headline(report: Report) -> str:
    scored, additional, nodes = report["summary"]["scored"], report["summary"]["additional"], report["nodes"]
    scanned = sum(node["scanned"] for node in nodes)
    if not scanned:
        return f"None of the {len(nodes)} nodes was scanned"
    return (
        f"{scored['pass']} of {scored['total']} scored {report['benchmark']} checks pass{_others(scored)}; "
        f"{additional['pass']} of {additional['total']} additional checks pass{_others(additional)}; "
        f"{report['summary']['manual']['total']} are manual; {scanned} of {len(nodes)} nodes scanned"
    )


def _others(counts: Mapping[str, int]) -> str:
    parts = [f"{counts[name]} {name.replace('_', ' ')}" for name in STATUSES if name != "pass" and counts[name]]
    return f" ({', '.join(parts)})" if parts else ""


def screen(report: Report) -> str:
    lines = []
    for control in report["controls"]:
        shown = [group for group in alike(control["results"]) if group["status"] in ("fail", "unknown", "waived")]
        if shown or control["status"] == "unknown":
            lines.append(f"{control['status'].upper():<10}{control['id']:<8}{control['title']}")
        for group in shown:
            detail = f"waived: {group['waiver']}" if group["waiver"] else "; ".join(group["evidence"][:3])
            said = ". ".join(filter(None, (detail[:200], group["note"])))
            lines.append(f"{'':<18}{_names(group['nodes'])}: {said}")
    unscanned: dict[str, list[str]] = {}
    for node in report["nodes"]:
        if not node["scanned"]:
            unscanned.setdefault(node["reason"], []).append(node["name"])
    lines += [f"UNSCANNED {_names(names)}: {reason}" for reason, names in unscanned.items()]
    lines += [f"WAIVER    {w['id']:<8}{w['state']}: {w['reason']}" for w in report["waivers"] if w["state"] != "in use"]
    return "\n".join(line.replace("\n", " ") for line in [*lines, "", headline(report)])


def _names(names: Sequence[str]) -> str:
    return ", ".join(names[:MOST_NAMES]) + (f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else "")


def alike(results: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Nodes with the same result and evidence share an entry."""
    groups: dict[str, dict[str, Any]] = {}
    for result in results:
        shared = {key: value for key, value in result.items() if key != "node"}
        groups.setdefault(repr(shared), {**shared, "nodes": []})["nodes"].append(result["node"])
    return sorted(groups.values(), key=lambda group: STATUSES.index(group["status"]))


def html(report: Report, template: str) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template).render(report=report, headline=headline(report), alike=alike, bad=BAD)


def junit(report: Report) -> str:
    """A suite for each node. Only a pass is a bare test case; manual and waived ones are skipped, with the reason."""
    root = ElementTree.Element("testsuites", name=f"{report['benchmark']} on {report['cluster']}")
    suites: dict[str, ElementTree.Element] = {}

    def case(suite: str, name: str, status: str, message: str, details: Sequence[str] = ()) -> None:
        if suite not in suites:
            suites[suite] = ElementTree.SubElement(root, "testsuite", name=suite, timestamp=report["time"][:19])
        element = ElementTree.SubElement(suites[suite], "testcase", classname=suite, name=name)
        if status != "pass":
            tag = "failure" if status == "fail" else "error" if status in BAD else "skipped"
            child = ElementTree.SubElement(element, tag, message=f"{status.replace('_', ' ')}: {message}")
            child.text = "\n".join(filter(None, details))

    for node in report["nodes"]:
        case(node["name"], "The node was scanned", "pass" if node["scanned"] else "unscanned", node["reason"])
    for control in report["controls"]:
        name = f"{control['id']} {control['title']}"
        for result in control["results"]:
            message = result["waiver"] or result["note"] or "; ".join(result["evidence"])
            case(
                result["node"],
                name,
                result["status"],
                message,
                [result["expected"], *result["evidence"], control["remedy"]],
            )
        if not control["results"]:
            case("cluster", name, control["status"], "No node gave a result.", [control["remedy"]])
    for element in (root, *suites.values()):
        for attribute, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"
