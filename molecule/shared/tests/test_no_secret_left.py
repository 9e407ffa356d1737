"""After a deploy with -v --diff, the cluster's actual secrets are nowhere but where they belong."""

import os
import re
from pathlib import Path

import pytest

from tests.support.cluster import LOGS
from tests.support.secrets import leaked

TOKEN = re.compile(r"\b[a-z0-9]{6}\.[a-z0-9]{16}\b")
PLACEHOLDER = "abcdef.0123456789abcdef"  # kubeadm's, in its help texts


@pytest.fixture(scope="module")
def secrets(cluster):
    return cluster.secrets()


def assert_clean(name, text, secrets):
    counts = len(leaked(text, secrets)), len(set(TOKEN.findall(text)) - {PLACEHOLDER})
    assert counts == (0, 0), f"{name} holds {counts[0]} lines of keys and {counts[1]} join tokens"


@pytest.mark.parametrize("name", ["deploy.out", "deploy.log"])
def test_the_deploy_printed_no_secret(name, secrets):
    text = (LOGS / name).read_text()
    assert "certificateKey: <masked" in text, "this is not the output of a first deploy with --diff"
    assert_clean(name, text, secrets)


def test_the_journals_hold_no_secret(cluster, secrets):
    for name in cluster.hosts:
        journal = cluster.host(name).check_output("journalctl --no-pager --output=cat --all")
        assert ("kubelet" if name in cluster.nodes else "etcd") in journal
        assert_clean(f"the journal of {name}", journal, secrets)


def test_the_fact_cache_and_the_reports_hold_no_secret(cluster, secrets):
    folder = Path(os.environ.get("ANSIBLE_CACHE_PLUGIN_CONNECTION", Path.home() / ".ansible"))
    cached = [path for path in folder.rglob("*") if path.is_file()]
    reports = list(cluster.artifacts.glob("*.json"))
    assert {*cluster.nodes, "audit.json", "verify.json"} <= {path.name for path in cached + reports}
    for path in cached + reports:
        assert_clean(str(path), path.read_text(errors="replace"), secrets)


def test_no_join_credential_is_left(cluster):
    cluster.assert_scrubbed()


def test_the_audit_scanned_every_host_and_left_nothing(cluster):
    cluster.succeed("audit", "-e", "tmp_audit_fail_on=any")
    report = cluster.report("audit")
    assert {host["host"] for host in report["hosts"] if host["status"] == "scanned"} == {*cluster.hosts, "localhost"}
    assert report["findings"] == []


def test_a_planted_copy_is_known_as_live_and_cleaned_up(cluster):
    node = cluster.control_planes[1]
    host, scratch, kept = cluster.host(node), "/tmp/tmpk3j2h1g0", "/var/tmp/my-ca.key"
    host.check_output(f"cp /etc/kubernetes/admin.conf {scratch} && touch -d '-2 hours' {scratch}")
    host.check_output(f"cp /etc/kubernetes/ssl/ca.key {kept}")
    own = host.check_output("env no_proxy='*' /usr/local/bin/kubeadm token create --description=mine")[:6]
    try:
        cluster.succeed("cleanup")
        found = {
            item["path"]: (item["host"], item["live"], item["action"]) for item in cluster.report("audit")["findings"]
        }
        assert found == {scratch: (node, True, "removed"), kept: (node, True, "reported")}
        assert (host.file(scratch).exists, host.file(kept).exists) == (False, True)
        assert f"bootstrap-token-{own}" in cluster.secret_names()
    finally:
        host.check_output(f"rm -f {scratch} {kept}; env no_proxy='*' /usr/local/bin/kubeadm token delete {own}")


def test_the_operators_tasks_ran(cluster):
    assert cluster.get("resourcequota", "team", "--namespace=team-a")["spec"]["hard"]["pods"] == "20"
