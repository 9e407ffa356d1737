"""From `cis` to `cis_strict` on a deployed cluster with a workload, in order: `make e2e-strict`."""

import pytest

from tests.support.cluster import eventually
from tests.support.verdicts import left_open, with_verdict

STRICT = ("-e", "hardening_profile=cis_strict")


def from_client(cluster, *command):
    return cluster.kubectl("exec", "client", "--", *command)


def test_check_names_the_workloads_and_a_deploy_is_refused(cluster):
    cluster.start_pod("web", "w1", "httpd", "-f", "-p", "8080", "-h", "/etc")
    cluster.start_pod("client", "cp2", "sleep", "6000")
    cluster.kubectl("expose", "pod", "web", "--port=80", "--target-port=8080")
    cluster.kubectl("create", "cronjob", "lax", f"--image={cluster.busybox}", "--schedule=0 0 31 2 *", "--", "true")
    assert eventually(lambda: from_client(cluster, "wget", "-T5", "-qO-", "http://web/hostname")) == "web\n"
    plan = cluster.succeed("harden", *STRICT, "--check").output
    assert "default: deny all traffic but DNS. This may break default/CronJob/lax, default/Pod/client" in plan
    assert '"default/CronJob/lax": [' in plan
    assert cluster.get("networkpolicies", "--all-namespaces")["items"] == []
    if not cluster.settings.get("download_run_once"):
        assert "Run harden.yml first" in cluster.playbook("cluster", *STRICT).output


def test_harden_cuts_traffic_and_leaves_dns(cluster):
    ending = cluster.succeed("harden", *STRICT, "-e", "audit_log_maxage=29").output[-3000:]
    assert "audit_log_maxage (CIS 1.2.17) on cp1, cp2, cp3: the inventory sets" in ending
    assert "Name:" in from_client(cluster, "nslookup", "web.default.svc.cluster.local")
    with pytest.raises(AssertionError, match=r"timed out|refused"):
        from_client(cluster, "wget", "-T3", "-qO-", "http://web/hostname")
    with pytest.raises(AssertionError, match='violates PodSecurity "restricted'):
        cluster.kubectl("run", "lax", f"--image={cluster.busybox}", "--", "true")
    cluster.start_pod("late", "w1", "sleep", "600")
    assert "volumes" not in cluster.get("pod", "late")["spec"]


def test_every_check_passes_but_those_that_the_manual_lists(cluster):
    cluster.kubectl("delete", "pod,service", "--selector=test")
    cluster.kubectl("delete", "cronjob", "lax")
    print(cluster.playbook("compliance", *STRICT).output[-2500:])
    report = cluster.report("compliance")
    failing = with_verdict(report, "fail") | with_verdict(report, "unknown")
    # The pods above have had the network plugin write new files since harden.yml, which 1.1.9 may find.
    assert failing - {"1.1.9"} == {*left_open(cluster, "cis_strict"), "1.2.17"}  # the last by the override above
