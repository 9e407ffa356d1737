"""What an auditor gets beside the scored checks: waivers by object, attestations, changes, the CSV and the pack."""

import csv
import datetime
import hashlib
import io
import json
import zipfile
from xml.etree import ElementTree

import pytest
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import (
    attestations,
    formats,
    history,
    pack,
    waivers,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.finding import of_objects
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.compliance.test_verdict import TEMPLATE, control, document, node, waiver

SECRETS, BOUNDARIES = control("5.1.2", "manual", "cluster"), control("5.6.1", "manual", "cluster")
WORD = {"id": "5.6.1", "who": "Security", "when": "2030-01-01", "why": "Reviewed", "until": "2030-06-15"}


def speaker(*objects, **more):
    found = node(speaks_for_cluster=True, **more)
    found.findings["5.1.2"] = of_objects(((name, False) for name in objects), "3 roles", "nobody", "a list")
    return found


@pytest.mark.parametrize("fail_on", ["scored", "all"])
def test_an_unscored_failure_keeps_its_status_and_fails_the_run_only_on_request(fail_on):
    report = document([control("4.1.1"), SECRETS], [speaker("User eve")], fail_on=fail_on)
    assert [(c["status"], c["verdict"]) for c in report["controls"][:2]] == [("pass", "pass"), ("manual", "fail")]
    failures = ElementTree.fromstring(formats.junit(report).encode()).get("failures")
    assert (report["verdict"], failures) == {"scored": ("passed", "0"), "all": ("failed", "1")}[fail_on]
    assert "User eve" in formats.screen(report)


def test_section_five_with_no_control_plane_is_unknown():
    report = document([SECRETS, BOUNDARIES], [node()], fail_on="all")
    assert ([c["verdict"] for c in report["controls"][:2]], report["verdict"]) == (["unknown", "manual"], "failed")


@pytest.mark.parametrize(
    ("patterns", "expires", "left", "state"),
    [
        (["User a *"], "", ["User b by x"], "in use"),
        (["User a *", "User b by x"], "", [], "in use"),
        (["User a"], "", ["User a by x", "User b by x"], "unused"),
        (["*"], "2030-06-14", ["User a by x", "User b by x"], "expired"),
    ],
)
def test_a_waiver_by_object_leaves_the_others_failing(patterns, expires, left, state):
    given = [{**waiver("5.1.2", expires), "objects": patterns}]
    report = document([SECRETS], [speaker("User a by x", "User b by x", waivers=given)], fail_on="all")
    (result,) = report["controls"][0]["results"]
    assert (report["verdict"], result["verdict"]) == ("failed" if left else "passed", "fail")
    assert (report["waivers"][0]["state"], [] if result["waiver"] else result["evidence"]) == (state, left)


def test_a_waiver_by_object_covers_no_check_that_names_none():
    failing = node(changes={"1.2.30": {"state": "FAIL"}}, waivers=[{**waiver("1.2.30"), "objects": ["*"]}])
    assert document([control("1.2.30")], [failing])["verdict"] == "failed"
    with pytest.raises(waivers.WaiverError, match="`objects` must list"):
        waivers.for_host([{"id": "5.1.2", "reason": "r", "objects": []}], "a", ["a"])


@pytest.mark.parametrize(
    ("changes", "verdicts", "state"),
    [
        ({}, ["fail", "attested"], "in use"),
        ({"until": "2030-06-14"}, ["fail", "manual"], "expired"),
        ({"when": "2030-06-17", "until": "2031-01-01"}, ["fail", "manual"], "dated in the future"),
        ({"id": "5.1.2"}, ["fail", "manual"], "unused, as the check is measured"),
        ({"id": "5.9.9"}, ["fail", "manual"], "no such control"),
    ],
)
def test_only_a_manual_check_can_be_attested(changes, verdicts, state):
    report = document([SECRETS, BOUNDARIES], [speaker("User eve")], attested=[WORD | changes])
    assert ([c["verdict"] for c in report["controls"][:2]], report["attestations"][0]["state"]) == (verdicts, state)
    assert "Reviewed" in formats.html(report, TEMPLATE)
    assert [("Reviewed" in write(report)) == (state == "in use") for write in (formats.table, formats.screen)] == [
        True,
        False,
    ]


def test_attestations_as_people_save_them(tmp_path):
    lines = ["\ufeffversion: 1", "attestations:", "  -", *(f"    {key}: {text}" for key, text in WORD.items())]
    (tmp_path / "a").write_text("\r\n".join(lines))
    assert attestations.read(f"{tmp_path}/a") == [WORD]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "No such file"),
        ("{", "while parsing"),
        ("#" * 2_000_000, "over the limit"),
        ("[" * 100_000, "recursion"),
        ([WORD], "a list under `attestations`"),
        ({"version": 2, "attestations": []}, "reads only `version: 1`"),
        ({"attestations": [WORD, WORD | {"who": " "}]}, "give entry 2 a text"),
        ({"attestations": [WORD | {"why": ["a"]}]}, "give entry 1 a text"),
        ({"attestations": [WORD | {"id": "5.*"}]}, "one control's number"),
        ({"attestations": [WORD | {"until": "never"}]}, "must be dates"),
        ({"attestations": [WORD | {"until": "2029-01-01"}]}, "lies before"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_malformed_attestations(tmp_path, content, words):
    if content:
        (tmp_path / "a").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(RefusalError, match=words):
        attestations.read(f"{tmp_path}/a")


def test_changes_name_verdicts_and_objects_of_the_same_cluster(tmp_path):
    catalog = [control("4.1.1"), SECRETS]
    before = document(catalog, [speaker("User a", "User b", changes={"4.1.1": {"state": "FAIL"}})])
    now = document(catalog, [speaker("User b", "User <c>")])
    now["changes"] = history.changes(before, now)
    assert now["changes"]["controls"] == [
        {"id": "4.1.1", "before": "fail", "now": "pass", "new": [], "gone": []},
        {"id": "5.1.2", "before": "fail", "now": "fail", "new": ["User <c>"], "gone": ["User a"]},
    ]
    assert "New: <code>User &lt;c&gt;" in formats.html(now, TEMPLATE)
    assert history.changes(before, document(catalog, [node()]))["controls"][1]["gone"] == []
    assert history.changes(before | {"identity": {"uid": "other"}}, now) is None
    released = {"cluster": "c", "time": "then", "controls": [{"id": "4.1.1", "status": "waived", "results": []}]}
    for text, found in ((json.dumps(released), ["fail"]), ("[]", None), ('{"clu', None)):
        (tmp_path / "old").write_text(text)
        changes = history.since(tmp_path / "old", now)
        assert (changes and [change["before"] for change in changes["controls"]]) == found


def test_each_difference_from_the_raw_run_has_its_reason():
    lines = [
        "[INFO] 4.1 Files",
        "[FAIL] 4.1.1 A",
        "[PASS] 4.1.9 B",
        "[FAIL] 1.1.7 C",
        "[PASS] 5.1.2 D",
        "[WARN] 5.6.1 E",
    ]
    raw = {"raw": {"output": "\n".join(lines), "error": ""}}
    catalog = [control("1.1.7", role="elsewhere"), control("4.1.1"), control("4.1.9"), SECRETS, BOUNDARIES]
    found = document(catalog, [speaker("User eve", scan=raw)])["raw"]
    assert found["totals"] == [{"node": "n1", "error": "", "pass": 2, "fail": 2, "warn": 1, "info": 0}]
    assert [(entry["id"], entry["raw"], entry["verdict"], entry["reason"][:22]) for entry in found["differences"]] == [
        ("1.1.7", "fail", "not_applicable", "It is judged on etcd's"),
        ("4.1.1", "fail", "pass", "By itself, kube-bench "),
        ("5.1.2", "pass", "fail", "a list. Expected: nobo"),
    ]


@pytest.mark.parametrize("text", ["=1+1", " +cmd|x", "-2", "@SUM(A1)", '\n=a,"b"'])
def test_no_cell_is_a_formula(text):
    report = document([SECRETS], [speaker(text, name=text, waivers=[{**waiver("5.1.2"), "reason": text}])])
    row = next(csv.DictReader(io.StringIO(formats.table(report).removeprefix("\ufeff"), newline="")))
    assert [row[name] for name in ("control", "node", "waiver", "evidence")] == ["CIS 5.1.2", *[f"'{text}"] * 3]


def test_the_pack_has_checksums_and_says_what_it_lacks(tmp_path):
    (tmp_path / "audit.json").write_text(json.dumps({"time": "then", "passed": False}))
    (tmp_path / "drill.json").write_text("{")
    lines, files = pack.other_reports(tmp_path)
    assert [line["result"] for line in lines] == ["missing", "failed", "unreadable"]
    nodes = [node("../x", scan={"raw": {"output": "[PASS] 4.1.1 A", "error": ""}})]
    report = document([control("4.1.1")], nodes, datetime.datetime(2030, 1, 2, 3, 4, 5, tzinfo=datetime.UTC))
    assert pack.path_for(tmp_path, report | {"cluster": "../a"}) == tmp_path / "evidence/_._a-20300102T030405Z.zip"
    with zipfile.ZipFile(io.BytesIO(pack.build("p", report, files, nodes))) as archive:
        content = {name.removeprefix("p/"): archive.read(name) for name in archive.namelist()}
    sums = dict(line.split()[::-1] for line in content.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in content.items()}
    assert set(sums) == {"attestations.json", "audit.json", "kube-bench/_._x.txt", "manifest.json", "waivers.json"}
