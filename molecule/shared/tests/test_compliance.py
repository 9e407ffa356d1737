"""The real kube-bench on the hardened cluster."""

import json
import zipfile
from xml.etree import ElementTree

import pytest

from tests.support.secrets import leaked
from tests.support.verdicts import left_open, with_verdict


@pytest.fixture(autouse=True)
def scanner(cluster):
    if cluster.mirror and "compliance_kube_bench_url" not in cluster.variables[cluster.nodes[0]]:
        pytest.skip("NO KUBE-BENCH: CIS compliance was NOT measured. The lab could not build it")


def results(report, status):
    """Each (control, node) with this status."""
    return {(c["id"], r["node"]) for c in report["controls"] for r in c["results"] if r["status"] == status}


def test_every_scored_check_passes_and_nothing_stays_behind(cluster):
    secrets = cluster.kubectl("get", "secrets", "--all-namespaces", "--output=name")
    run = cluster.succeed("compliance", "-v")

    report = cluster.report("compliance")
    scored, additional, manual = (report["summary"][kind] for kind in ("scored", "additional", "manual"))
    assert (scored["pass"], scored["total"]) == (65, 65)
    assert (additional["pass"], additional["total"]) == (2, 2)
    assert (manual["manual"], manual["total"]) == (66, 66)
    assert with_verdict(report, "fail") == left_open(cluster, "cis")
    assert (report["verdicts"]["manual"], report["verdicts"]["unknown"]) == (7, 0)
    assert all(raw["pass"] and not raw["error"] for raw in report["raw"]["totals"])
    assert report["identity"]["uid"] == cluster.get("namespace", "kube-system")["metadata"]["uid"]
    assert {node for _, node in results(report, "pass")} == set(cluster.hosts)
    assert all(r["evidence"] for c in report["controls"] for r in c["results"] if r["status"] == "pass")
    junit = ElementTree.parse(cluster.artifacts / "compliance.xml").getroot()
    assert (junit.get("failures"), junit.get("errors")) == ("0", "0")

    assert cluster.kubectl("get", "secrets", "--all-namespaces", "--output=name") == secrets
    for name in cluster.hosts:
        find = "find /tmp /var/tmp /run /root /home -xdev -name 'sprayguard-compliance-*' -o -name 'kube-bench*'"
        assert cluster.host(name).run(find).stdout == ""
    written = run.output + "".join(path.read_text() for path in cluster.artifacts.glob("compliance.*"))
    with zipfile.ZipFile(max(cluster.artifacts.glob("evidence/*.zip"))) as pack:
        assert sum("/kube-bench/" in name for name in pack.namelist()) == len(cluster.hosts)
        written += "".join(pack.read(name).decode() for name in pack.namelist())
    assert len(leaked(written, cluster.secrets())) == 0


def test_planted_faults_fail_on_their_nodes_unless_waived(cluster, tmp_path):
    worker, member = cluster.workers[0], cluster.etcd[-1]
    settings = "/etc/kubernetes/manifests/etcd.yaml" if cluster.is_stacked else "/etc/etcd.env"
    planted = {worker: "/etc/kubernetes/kubelet-config.yaml", member: settings}
    modes = {name: cluster.host(name).file(path).mode for name, path in planted.items()}
    word = {"id": "5.6.1", "who": "A test", "when": "2020-01-01", "why": "One team", "until": "2999-01-01"}
    (tmp_path / "attested").write_text(json.dumps({"attestations": [word]}))
    given = {"compliance_waivers": [{"id": "1.1.7", "reason": "Planted by a test"}]}
    given["compliance_attestations"] = str(tmp_path / "attested")
    cluster.kubectl("create", "clusterrolebinding", "system:planted", "--clusterrole=cluster-admin", "--user=eve")
    try:
        for name, path in planted.items():
            cluster.host(name).check_output("chmod 644 %s", path)
        run = cluster.playbook("compliance", "-e", json.dumps(given))
    finally:
        cluster.kubectl("delete", "clusterrolebinding", "system:planted")
        for name, path in planted.items():
            cluster.host(name).check_output("chmod %s %s", f"{modes[name]:o}", path)

    report = cluster.report("compliance")
    assert run.code != 0
    assert results(report, "fail") == {("4.1.9", worker)}
    assert results(report, "waived") == {("1.1.7", member)}
    changes = {change["id"]: (change["now"], change["new"]) for change in report["changes"]["controls"]}
    assert changes["5.1.1"] == ("fail", ["User eve by ClusterRoleBinding system:planted to ClusterRole cluster-admin"])
    assert changes["5.6.1"] == ("attested", [])
    assert "63 of 65" in run.output
    assert "Planted by a test" in (cluster.artifacts / "compliance.html").read_text()


def test_a_fault_of_the_events_etcd_alone_is_found(cluster):
    if not cluster.settings.get("etcd_events_cluster_enabled"):
        pytest.skip("events have no etcd of their own")
    member = cluster.host(cluster.etcd[0])
    change = "sed -i '%s' /etc/etcd-events.env && systemctl restart etcd-events && systemctl restart etcd"
    try:
        member.check_output("sh -c %s", change % "$a ETCD_AUTO_TLS=true")
        cluster.playbook("compliance", "--limit", cluster.etcd[0])
    finally:
        member.check_output("sh -c %s", change % "/ETCD_AUTO_TLS/d")
    assert results(cluster.report("compliance"), "fail") == {("2.3", cluster.etcd[0])}
