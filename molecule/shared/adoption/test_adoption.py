"""A cluster that stock Kubespray built is hardened, then upgraded. In order, on empty nodes: `make e2e-harden`."""

import json
import re

import pytest

from lab import shapes
from tests.support.busy_client import BusyClient
from tests.support.cluster import quick_stock_deploy

NEW, OLD = shapes.current().kubernetes[0], shapes.current().kubernetes[-1]
AT_OLD = ("-e", f"kube_version={OLD}") if OLD != NEW else ()
VALUE = "from before"
MANAGED = "/etc/kubernetes/manifests/* /etc/kubernetes/kubelet* /etc/kubernetes/ssl/secrets_encryption.yaml"


def state(cluster):
    """What must stay as it is: the files, and the processes that read them."""
    look = f"sha256sum {MANAGED} 2>/dev/null | grep -v '~$'; pgrep -x 'kubelet|kube-apiserver|etcd'; true"
    return {name: cluster.host(name).check_output("sh -c %s", look) for name in cluster.hosts}


def score(cluster, *args):
    if "compliance_kube_bench_url" not in cluster.variables["cp1"]:
        pytest.skip("NO KUBE-BENCH: CIS compliance was NOT measured. The lab could not build it")
    cluster.playbook("compliance", *args)
    summary = cluster.report("compliance")["summary"]
    return summary["scored"]["pass"], summary["additional"]["pass"]


def test_stock_kubespray_deploys(cluster, tmp_path):
    quick_stock_deploy(tmp_path, *AT_OLD)


def test_stock_falls_short_of_the_benchmark(cluster):
    passed, additional = score(cluster, *AT_OLD)
    print(f"stock Kubespray passes {passed} of 65")
    assert passed < 65
    assert additional == 0


def test_its_plan_has_only_what_the_profile_would_change(cluster):
    cluster.succeed("plan", *AT_OLD, "-e", "hardening_profile=none")
    report = cluster.report("plan")
    assert [one for host in report["hosts"].values() for one in host["changes"] + host["not_loaded"]] == []
    assert (sorted(report["unrecorded"]), report["steps"]) == (sorted(cluster.hosts), [])
    output = cluster.succeed("plan", *AT_OLD).output
    assert ("--encryption-provider-config" in output, "changed: [" in output) == (True, False)
    assert cluster.report("plan")["first"] == ["harden.yml"]


def test_cluster_yml_sends_the_operator_to_harden(cluster):
    run = cluster.playbook("cluster", *AT_OLD)
    assert run.code != 0
    assert "Run harden.yml first" in run.output


def test_check_shows_the_plan_and_changes_nothing(cluster):
    cluster.kubectl("create", "cronjob", "agent", "--image=none", "--schedule=0 0 1 1 *")
    patch = {"spec": {"jobTemplate": {"spec": {"template": {"spec": {"hostPID": True}}}}}}
    cluster.kubectl("patch", "cronjob", "agent", "--patch", json.dumps(patch))
    before = state(cluster)
    run = cluster.succeed("harden", "--check", *AT_OLD, env={"ANSIBLE_CACHE_PLUGIN": "memory"})
    assert "+ --encryption-provider-config=" in run.output
    assert "default/CronJob/agent" in run.output
    assert state(cluster) == before


def test_a_control_plane_that_does_not_come_up_gets_its_old_files_back(cluster):
    def manifests():
        return {name: cluster.host(name).check_output("sh -c 'cat /etc/kubernetes/manifests/*'") for name in planes}

    planes = cluster.control_planes
    before = manifests()
    broken = json.dumps({"kube_kubeadm_apiserver_extra_args": {"no-such-flag": "1"}, "harden_timeout": 100})
    run = cluster.playbook("harden", *AT_OLD, "-e", broken)
    assert run.code != 0
    assert "The old files are back, and it is healthy" in run.output
    assert "no-such-flag" in run.output.rpartition("did not come up")[2]
    assert manifests() == before
    assert [cluster.kubectl("get", "--raw=/readyz", via=name) for name in planes] == ["ok"] * 3


def test_a_busy_client_loses_nothing_while_the_cluster_is_hardened(cluster):
    cluster.put_secret("earlier", VALUE)
    backups = len(list(cluster.artifacts.glob("backups/*-harden.tar.age")))
    with BusyClient(cluster) as client:
        cluster.succeed("harden", *AT_OLD)
    assert client.writes > 30
    assert len(list(cluster.artifacts.glob("backups/*-harden.tar.age"))) == backups + 1
    for name in cluster.control_planes:
        stored = cluster.secret_values(via=name)
        assert {"earlier": VALUE, **client.stored}.items() <= stored.items()


def test_stocks_tokens_are_revoked_or_named(cluster):
    """No Sprayguard run saw them being made, so some lack proof."""
    (unproven,) = re.findall(r"-e (scrub_token_ids=[\w,]+)", cluster.succeed("cleanup").output)
    cluster.succeed("cleanup", "-e", unproven)
    cluster.assert_scrubbed()


def test_the_hardened_cluster_passes_the_benchmark(cluster):
    assert score(cluster, *AT_OLD) == (65, 2)


def test_a_second_run_changes_nothing(cluster):
    before = state(cluster)
    run = cluster.succeed("harden", *AT_OLD)
    assert "changed: [" not in run.output
    assert state(cluster) == before


def test_cluster_yml_undoes_nothing(cluster):
    cluster.succeed("cluster", *AT_OLD)
    assert score(cluster, *AT_OLD) == (65, 2)


@pytest.mark.skipif(OLD == NEW, reason="this shape has one version of Kubernetes")
def test_an_upgrade_undoes_nothing(cluster):
    cluster.succeed("upgrade_cluster", "-e", f"kube_version={NEW}")
    assert {node["status"]["nodeInfo"]["kubeletVersion"] for node in cluster.get("nodes")["items"]} == {f"v{NEW}"}
    assert [cluster.secret("earlier", via=name) for name in cluster.control_planes] == [VALUE] * 3
    assert len(list(cluster.artifacts.glob("backups/*-upgrade.tar.age"))) == 1
    cluster.assert_scrubbed()
    assert score(cluster) == (65, 2)
