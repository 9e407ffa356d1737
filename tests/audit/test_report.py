"""From the hosts' scans to verdicts: live or not, and pass or fail."""

import base64
import secrets

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._audit.scan import Scan
from ansible_collections.sprayguard.core.plugins.modules.tmp_audit_scan import OPTIONS
from ansible_collections.sprayguard.core.plugins.plugin_utils._audit import report as audit_report
from ansible_collections.sprayguard.core.plugins.plugin_utils._audit import summary

from tests.support import pki
from tests.support.audit import join_token, plant

GROUPS = {"all": ["cp", "worker"], "kube_control_plane": ["cp"], "kube_node": ["worker"]}
CERTIFICATE_KEY, ENCRYPTION_KEY = secrets.token_hex(32), secrets.token_hex(16)


def encryption_config(key):
    return f"kind: EncryptionConfiguration\nsecret: {base64.b64encode(key.encode()).decode()}\n"


@pytest.fixture
def root(tmp_path):
    config = tmp_path / "cp/etc"
    pki.issue("kubernetes").save(config / "ssl", "ca")
    plant(config / "kubeadm-config.yaml", f"certificateKey: {CERTIFICATE_KEY}")
    plant(config / "ssl/secrets_encryption.yaml", encryption_config(ENCRYPTION_KEY))
    plant(config / "ssl/apiserver.key.old", pki.issue("old").key_pem)
    return tmp_path


def report(root, hosts=("cp", "worker"), fail_on="never", **options):
    options = {**{name: spec.get("default") for name, spec in OPTIONS.items()}, **options}
    scans = []
    for host in hosts:
        own = {"host": host, "paths": [f"{root}/{host}/tmp"], "config_dir": f"{root}/{host}/etc"}
        scans.append((host, Scan({**options, **own}).run()))
    return audit_report.build(scans, GROUPS, [], fail_on)


def verdicts(result):
    return {finding["path"].rpartition("/")[2]: finding["live"] for finding in result["findings"]}


def test_a_workers_files_are_judged_by_what_the_control_plane_holds(root):
    files = {
        "bare-key": (CERTIFICATE_KEY, True),
        "bare-token": (ENCRYPTION_KEY, True),
        "config": (encryption_config(ENCRYPTION_KEY), True),
        "other-config": (encryption_config(secrets.token_hex(16)), False),
        "other-key": (f"certificateKey: {secrets.token_hex(32)}", False),
        "old-key": ((root / "cp/etc/ssl/apiserver.key.old").read_bytes(), False),
        "token-with-no-api": (join_token(), "unknown"),
    }
    for name, (content, _) in files.items():
        plant(root / "worker/tmp" / name, content)
    assert verdicts(report(root)) == {name: live for name, (_, live) in files.items()}
    assert set(verdicts(report(root, ["worker"])).values()) == {"unknown"}


def test_a_strange_key_is_unknown_until_every_node_was_read(root):
    plant(root / "cp/tmp/key", pki.issue("stranger").key_pem)
    assert verdicts(report(root, ["cp"])) == {"key": "unknown"}
    assert verdicts(report(root)) == {"key": False}


def test_a_good_deploy_is_clean_and_its_rollback_copies_are_listed_apart(root):
    result = report(root, fail_on="any")
    assert (result["passed"], result["findings"]) == (True, [])
    assert [item["kind"] for item in result["retained"]] == ["rollback_copy"]


@pytest.mark.parametrize(
    ("content", "failing"),
    [(CERTIFICATE_KEY, {"live", "any"}), (join_token(), {"live", "any"}), (pki.issue("stranger").key_pem, {"any"})],
    ids=["live", "unknown", "not live"],
)
def test_the_operator_chooses_what_fails_the_run(root, content, failing):
    plant(root / "worker/tmp/file", content)
    assert {policy for policy in ("never", "live", "any") if not report(root, fail_on=policy)["passed"]} == failing
    allow = [{"fingerprint": report(root)["findings"][0]["fingerprint"], "reason": "ticket 7"}]
    allowed = report(root, fail_on="any", allow=allow)
    assert allowed["passed"]
    assert [(item["action"], item["reason"]) for item in allowed["findings"]] == [("allowed", "ticket 7")]


def test_a_file_that_the_controller_shares_with_a_local_host_keeps_the_hosts_name(root):
    plant(root / "worker/tmp/file", join_token())
    (root / "localhost").symlink_to(root / "worker")
    assert [item["host"] for item in report(root, ["worker", "localhost"])["findings"]] == ["worker"]


def test_the_summary_is_short_and_starts_with_what_is_live(root):
    for number in range(50):
        plant(root / f"cp/tmp/{number}", join_token())
    plant(root / "worker/tmp/last", CERTIFICATE_KEY)
    lines = summary.summary(report(root)).splitlines()
    assert lines[0] == "Audit: 2 of 2 hosts scanned. Findings: 51 reported."
    assert "/last  certificate_key, LIVE" in lines[1]
    assert lines[summary.MAX_ROWS + 1] == "  and 31 more"
    assert lines[summary.MAX_ROWS + 2].endswith("see docs/leaks.md.")
