import datetime
import random
from xml.etree import ElementTree

import pytest
from ansible_collections.sprayguard.core.plugins.filter.compliance_roles import compliance_roles
from ansible_collections.sprayguard.core.plugins.module_utils._bench.evidence import reduce
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import PROGRAMS
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import formats, verdict, waivers
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.catalog import Control
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.finding import Finding
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import Node, outcome

from tests.support.bench import RECORDED
from tests.support.paths import ROOT

NOW = datetime.datetime(2030, 6, 15, tzinfo=datetime.UTC)
TEMPLATE = (ROOT / "roles/compliance/templates/report.html.j2").read_text()
FINE = Finding("pass", ["fine"])


def control(number, kind="scored", role="node"):
    return Control(number, "Title", "Section", kind, role, "Remedy")


def node(name="n1", changes=None, scan=None, **more):
    checks = {number: {**reduce(result), **(changes or {}).get(number, {})} for number, result in RECORDED.items()}
    seen = {
        "version": "1",
        "checks": checks,
        "running": PROGRAMS,
        "missing": [],
        "pki_is_scanned": True,
        **(scan or {}),
    }
    scanner = {"source": "here", "sha256": "0"}
    findings = {"SG.1": FINE, "SG.2": FINE}
    return Node(name, ["control_plane", "etcd", "node"], scan=seen, findings=findings, scanner=scanner, **more)


def document(catalog, nodes, now=NOW, cluster="c", **more):
    known = {"identity": {"uid": "1", "ca": []}, "versions": {}, "reports": [], "changes": None}
    return verdict.printable(verdict.document(cluster, catalog, nodes, now, **more) | known)


def waiver(number, expires=""):
    return {"id": number, "reason": "Accepted", "expires": expires}


@pytest.mark.parametrize(
    ("number", "changes", "scan"),
    [
        ("1.2.2", {}, {"running": ["etcd"]}),
        ("2.3", {}, {"running": ["kube-apiserver"]}),
        ("4.2.6", {}, {"missing": ["kubelet_config"]}),
        ("4.1.2", {}, {"missing": ["kubelet_service"]}),
        ("4.3.1", {}, {"missing": ["proxy_config"]}),
        ("4.3.1", {}, {"running": ["kubelet"]}),
        ("1.1.19", {"state": "PASS"}, {"pki_is_scanned": False}),
        ("4.1.1", {"evidence": []}, {}),
        ("4.1.1", {"state": "INFO"}, {}),
        ("4.1.1", {}, {"checks": {}}),
    ],
)
def test_a_vacuous_or_skipped_pass_is_unknown(number, changes, scan):
    assert outcome(control(number), node(changes={number: {"state": "PASS"}})).status == "pass"
    assert outcome(control(number), node(changes={number: changes}, scan=scan)).status == "unknown"


@pytest.mark.parametrize(
    ("changes", "expected"), [({}, "pass"), ({"state": "WARN"}, "fail"), ({"error": "it broke"}, "unknown")]
)
def test_an_unscored_check_gets_a_verdict_and_keeps_its_status(changes, expected):
    result = outcome(control("4.2.4", "manual"), node(changes={"4.2.4": changes}))
    assert (result.verdict, result.status) == (expected, "manual")


def test_kube_proxy_does_not_apply_only_if_it_is_neither_wanted_nor_running():
    assert outcome(control("4.3.1"), node(scan={"running": []}, wants_proxy=False)).status == "not_applicable"
    assert outcome(control("4.3.1"), node(wants_proxy=False)).status == "pass"


@pytest.mark.parametrize(
    ("given", "status", "state"),
    [
        (waiver("1.2.30"), "waived", "in use"),
        (waiver("1.2.30", "2030-06-15"), "waived", "in use"),
        (waiver("1.2.30", "2030-06-14"), "fail", "expired"),
        (waiver("4.1.1"), "fail", "unused"),
        (waiver("1.2.300"), "fail", "no such control"),
    ],
)
def test_waivers(given, status, state):
    failing = node(changes={"1.2.30": {"state": "FAIL"}}, waivers=[given])
    report = document([control("1.2.30"), control("4.1.1")], [failing])
    assert (report["controls"][0]["status"], report["waivers"][0]["state"]) == (status, state)
    assert report["verdict"] == ("passed" if status == "waived" else "failed")
    assert formats.headline(report).startswith("1 of 2 scored")
    assert "Accepted" in formats.screen(report)
    assert "Accepted" in formats.html(report, TEMPLATE)
    assert ("waived: Accepted" in formats.junit(report)) == (status == "waived")


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("1.2.5", "must be a list"),
        (["1.2.5"], "entry 1: write it as"),
        ([{"id": "1.2.5", "reason": " "}], "give a `reason`"),
        ([{"id": "1.2.*", "reason": "r"}], "one control's number"),
        ([{"id": "1.2.5", "reason": "r", "host": "a"}], "'host' is none of"),
        ([{"id": "1.2.5", "reason": "r", "hosts": []}], "at least one host"),
        ([{"id": "1.2.5", "reason": "r", "hosts": ["z"]}], "'z' is not a host"),
        ([{"id": "1.2.5", "reason": "r", "expires": "soon"}], "must be a date"),
    ],
)
def test_malformed_waivers(entries, message):
    with pytest.raises(waivers.WaiverError, match=message):
        waivers.for_host(entries, "a", ["a", "b"])


def test_waivers_as_yaml_gives_them():
    entries = [{"id": 2.1, "reason": "r", "hosts": "a", "expires": datetime.date(2030, 1, 2)}]
    assert waivers.for_host(entries, "a", ["a", "b"]) == [{"id": "2.1", "reason": "r", "expires": "2030-01-02"}]
    assert waivers.for_host(entries, "b", ["a", "b"]) == []


def test_a_control_passes_only_where_every_node_does_and_any_text_is_harmless():
    dice = random.Random(5)
    for _ in range(60):
        states = [dice.choice(["PASS", "PASS", "PASS", "FAIL", "INFO", "down"]) for _ in range(dice.randint(1, 4))]
        text = "".join(
            dice.choices(["<x>", "]]>", "&", '"', "\x00", "\x1b", "\x9b", "\u202e", "\ud800", "\uffff", "é"], k=8)
        )
        waived = dice.random() < 0.4
        nodes = [
            node(
                f"n{index}{text}",
                {"4.1.1": {"state": state, "evidence": [text], "remedy": text}},
                error=text * (state == "down"),
                waivers=[{**waiver("4.1.1"), "reason": text}] * waived,
            )
            for index, state in enumerate(states)
        ]
        report = document([control("4.1.1")], nodes, cluster=text)
        assert report["summary"]["scored"]["pass"] == (set(states) == {"PASS"})
        assert (report["verdict"] == "passed") == (set(states) == {"PASS"} or (waived and "down" not in states))
        junit = ElementTree.fromstring(formats.junit(report).encode())
        assert (junit.get("failures") == junit.get("errors") == "0") == (report["verdict"] == "passed")
        page = formats.html(report, TEMPLATE)
        assert "<x>" not in page
        assert (page + formats.screen(report)).replace("\n", "").isprintable()


def test_nothing_scanned_is_a_failure():
    assert document([], [])["verdict"] == "failed"


def test_roles():
    groups = {"kube_control_plane": ["both", "cp"], "kube-node": ["both", "w"], "etcd": ["both", "e"], "bastion": ["b"]}
    everything = ["control_plane", "etcd", "node"]
    on_hosts = {"both": everything, "cp": ["control_plane", "node"], "e": ["etcd"], "w": ["node"]}
    assert compliance_roles(groups, "host") == on_hosts
    assert compliance_roles(groups, "kubeadm") == {"both": everything, "cp": everything, "w": ["node"]}
