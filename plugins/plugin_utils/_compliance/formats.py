"""The report for a terminal, for CI, for an auditor and for a spreadsheet."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

import jinja2
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.finding import shortened
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import UNSCANNED
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.verdict import (
    BAD,
    STATUSES,
    VERDICTS,
    fails_run,
    is_open,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._reports import as_json
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import some_names

Report = Mapping[str, Any]
MOST_NAMES = 6
KIND_NAMES = {"scored": "scored", "manual": "not scored", "additional": "additional"}
_SHOWN = ("pass", "fail", "unknown", "attested", "manual", "not_applicable")


def every(report: Report, template: str) -> dict[str, str]:
    """By the file's suffix."""
    return {
        "json": as_json(report),
        "xml": junit(report),
        "csv": table(report),
        "html": html(report, template),
    }


def headline(report: Report) -> str:
    scored, additional, nodes = report["summary"]["scored"], report["summary"]["additional"], report["nodes"]
    verdicts = report["verdicts"]
    scanned = sum(node["scanned"] for node in nodes)
    if not scanned:
        return f"None of the {len(nodes)} nodes was scanned"
    return (
        f"{scored['pass']} of {scored['total']} scored {report['benchmark']} checks pass{_others(scored)}; "
        f"{additional['pass']} of {additional['total']} additional checks pass{_others(additional)}; "
        f"{scanned} of {len(nodes)} nodes scanned. All {verdicts['total']} checks: {_tally(verdicts, _SHOWN)}"
    )


def _others(counts: Mapping[str, int]) -> str:
    tally = _tally(counts, [name for name in STATUSES if name != "pass"])
    return f" ({tally})" if tally else ""


def _tally(counts: Mapping[str, int], names: Sequence[str]) -> str:
    return ", ".join(f"{counts[name]} {name.replace('_', ' ')}" for name in names if counts[name])


def _findings(control: Mapping[str, Any]) -> Iterator[str]:
    shown = [g for g in alike(control["results"]) if g["verdict"] in BAD and g["note"] != UNSCANNED]
    if shown or (control["verdict"] == "unknown" and not control["results"]):
        word = control["verdict"] if is_open(control) else "waived"
        yield f"{word.upper():<10}{control['id']:<8}{control['title']}"
    nodes: dict[str, list[str]] = {}
    for group in shown:
        detail = f"waived: {group['waiver']}" if group["waiver"] else "; ".join(group["evidence"][:3])
        nodes.setdefault(". ".join(filter(None, (detail[:200], group["note"]))), []).extend(group["nodes"])
    yield from (f"{'':<18}{some_names(names, MOST_NAMES)}: {said}" for said, names in nodes.items())


def screen(report: Report) -> str:
    told: list[str] = []
    lines: list[str] = []
    for control in report["controls"]:
        (told if control["kind"] == "manual" and report["fail_on"] != "all" else lines).extend(_findings(control))
    if told:
        lines = [
            "CIS does not score these, so they do not fail the run:",
            *told,
            *["", "Scored:"] * bool(lines),
            *lines,
        ]
    unscanned: dict[str, list[str]] = {}
    for node in report["nodes"]:
        if not node["scanned"]:
            unscanned.setdefault(node["reason"], []).append(node["name"])
    lines += [f"UNSCANNED {some_names(names, MOST_NAMES)}: {reason}" for reason, names in unscanned.items()]
    lines += [f"WAIVER    {w['id']:<8}{w['state']}: {w['reason']}" for w in report["waivers"] if w["state"] != "in use"]
    lines += [
        f"ATTESTED  {a['id']:<8}{a['state']}: {a['why']}" for a in report["attestations"] if a["state"] != "in use"
    ]
    return "\n".join(line.replace("\n", " ") for line in [*lines, "", headline(report)])


def alike(results: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Nodes with the same result and evidence share an entry."""
    groups: dict[str, dict[str, Any]] = {}
    for result in results:
        shared = {key: value for key, value in result.items() if key != "node"}
        groups.setdefault(repr(shared), {**shared, "nodes": []})["nodes"].append(result["node"])
    return sorted(groups.values(), key=lambda group: (VERDICTS.index(group["verdict"]), bool(group["waiver"])))


def html(report: Report, template: str) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    helpers = {"alike": alike, "is_open": is_open, "shortened": shortened, "verdicts": _SHOWN, "kinds": KIND_NAMES}
    return environment.from_string(template).render(report=report, headline=headline(report), **helpers)


def junit(report: Report) -> str:
    """A suite for each node. Only a pass is a bare test case. What else does not fail the run is skipped."""
    root = ElementTree.Element("testsuites", name=f"{report['benchmark']} on {report['cluster']}")
    suites: dict[str, ElementTree.Element] = {}

    def case(suite: str, name: str, status: str, message: str, details: Sequence[str] = (), *, counts: bool) -> None:
        if suite not in suites:
            suites[suite] = ElementTree.SubElement(root, "testsuite", name=suite, timestamp=report["time"][:19])
        element = ElementTree.SubElement(suites[suite], "testcase", classname=suite, name=name)
        if status != "pass":
            tag = "skipped" if not counts else "failure" if status == "fail" else "error"
            child = ElementTree.SubElement(element, tag, message=f"{status.replace('_', ' ')}: {message}")
            child.text = "\n".join(filter(None, details))

    for node in report["nodes"]:
        case(
            node["name"],
            "The node was scanned",
            "pass" if node["scanned"] else "unscanned",
            node["reason"],
            counts=True,
        )
    for control in report["controls"]:
        name = f"{control['id']} {control['title']}"
        counts = fails_run(control, report["fail_on"])
        for result in control["results"]:
            message = result["waiver"] or result["note"] or "; ".join(result["evidence"])
            case(
                result["node"],
                name,
                "waived" if result["waiver"] else result["verdict" if control["kind"] == "manual" else "status"],
                message,
                [result["expected"], *result["evidence"], control["remedy"]],
                counts=counts and is_open(result),
            )
        if not control["results"]:
            case("cluster", name, control["verdict"], "No node gave a result.", [control["remedy"]], counts=counts)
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


def _cell(text: str) -> str:
    """A spreadsheet takes what begins with one of these for a formula, and holds 32,767 characters."""
    return (f"'{text}" if text.lstrip()[:1] in tuple("=+-@") else text)[:32_000]


def table(report: Report) -> str:
    """A row for each control and node. A bare 1.1.10 would become a date, and the BOM says that this is UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(("control", "title", "kind", "node", "verdict", "waiver", "attestation", "note", "evidence"))
    attested = {a["id"]: "{who}, {when}: {why}".format(**a) for a in report["attestations"] if a["state"] == "in use"}
    for control in report["controls"]:
        head = (
            f"{'' if control['kind'] == 'additional' else 'CIS '}{control['id']}",
            control["title"],
            KIND_NAMES[control["kind"]],
        )
        for result in control["results"] or [{"verdict": control["verdict"], "evidence": ()}]:
            node, waiver, note = (result.get(key, "") for key in ("node", "waiver", "note"))
            said = waiver, attested.get(control["id"], ""), note, "\n".join(result["evidence"])
            writer.writerow(map(_cell, (*head, node, result["verdict"], *said)))
    return f"\ufeff{text.getvalue()}"
