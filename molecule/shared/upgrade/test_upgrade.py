"""From the version before to the lab's newest, in order: `make e2e-upgrade`."""

import json

import pytest

from lab.programs import KUBERNETES, KUBERNETES_BEFORE
from tests.support.busy_client import BusyClient
from tests.support.changed_settings import CHANGED, not_running


@pytest.fixture(scope="module", autouse=True)
def changed_settings(jobs):
    jobs.settings += CHANGED


def versions(cluster):
    nodes = cluster.get("nodes")["items"]
    return {node["metadata"]["name"]: node["status"]["nodeInfo"]["kubeletVersion"][1:] for node in nodes}


def test_settings_are_applied_beforehand(cluster, jobs):
    with BusyClient(cluster, jobs.stored) as client:
        jobs.succeed("apply")
    assert (client.silent_rounds, not_running(cluster)) == (0, [])


def test_the_plan_hands_a_new_version_to_the_upgrade(cluster, jobs):
    cluster.choose_version(KUBERNETES)
    run = jobs.succeed("plan")
    print(run.output.partition("Show the plan] ")[2])
    assert f"{KUBERNETES_BEFORE} -> {KUBERNETES}" in run.output
    assert cluster.report("plan")["first"] == ["upgrade_cluster.yml"]


def test_all_problems_are_named_at_once_and_nothing_changes(cluster, jobs):
    chosen = {"matchLabels": {"k8s-app": "kube-dns"}}
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "spec": {"maxUnavailable": 0, "selector": chosen},
    }
    cluster.kubectl(
        "apply", "-f-", stdin=json.dumps(budget | {"metadata": {"name": "dns", "namespace": "kube-system"}})
    )
    faults = {
        "kube_kubeadm_apiserver_extra_args": {"cloud-provider": "external"},
        "kubelet_feature_gates": ["RotateKubeletServerCertificate=true", "CSIMigration=true"],
        "crictl_download_url": f"http://{cluster.mirror}/files/none",
        "crictl_binary_checksum": "sha256:" + "0" * 64,
        "pod_infra_image_tag": "none",
        "upgrade_guard_free_gb": 10**6,
    }
    run = jobs.run("upgrade_cluster", "-e", json.dumps(faults))
    cluster.kubectl("delete", "poddisruptionbudget", "dns", "--namespace=kube-system")
    words = ["unknown flag: --cloud-provider", "unrecognized feature gate: CSIMigration", "crictl cannot be fetched"]
    words += ["pause:none cannot be fetched", "GB free", "The disruption budget kube-system/dns"]
    assert [one for one in words if one not in run.output] == [], run.output[-4000:]
    assert "Prepare nodes for upgrade" not in run.output


def test_a_workload_that_does_not_come_back_stops_the_upgrade(cluster, jobs):
    """Its pod was started with a ConfigMap that is gone."""
    cluster.kubectl("create", "configmap", "frail", "--from-literal=a=b")
    spec = cluster.pod_spec("frail", "sleep", "9000", envFrom=[{"configMapRef": {"name": "frail"}}])
    labels = {"test": "frail"}
    template = {"metadata": {"labels": labels}, "spec": spec | {"nodeName": "cp1"}}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "frail"}}
    deployment["spec"] = {"selector": {"matchLabels": labels}, "template": template}
    cluster.kubectl("apply", "-f-", stdin=json.dumps(deployment))
    cluster.kubectl("rollout", "status", "deployment/frail")
    cluster.kubectl("delete", "configmap", "frail")
    with BusyClient(cluster, jobs.stored) as client:
        run = jobs.run("upgrade_cluster", "-e", "upgrade_guard_timeout=60")
    cluster.kubectl("delete", "deployment", "frail")
    assert "Deployment default/frail has 0 ready, and had 1" in run.output, run.output[-4000:]
    upgraded = [name for name, version in versions(cluster).items() if version == KUBERNETES]
    assert (run.code, upgraded, client.silent_rounds) == (2, ["cp1"], 0)


def test_a_killed_upgrade_goes_on_and_leaves_no_node_cordoned(cluster, jobs):
    """On the way, kubeadm's test pod does not start at the first try."""
    cluster.kubectl("create", "quota", "no-jobs", "--namespace=kube-system", "--hard=count/jobs.batch=0")
    with BusyClient(cluster, jobs.stored) as client:
        with jobs.running("upgrade_cluster", until="RETRYING.*Upgrade first control plane") as process:
            cluster.kubectl("delete", "quota", "no-jobs", "--namespace=kube-system")
            jobs.wait_for(process, r"TASK .*Cordon node.*\nchanged: \[cp2")
        assert cluster.get("node", "cp2")["spec"]["unschedulable"]
        run = jobs.succeed("upgrade_cluster")
    assert (client.silent_rounds, run.output.count("Stop if the cluster is less healthy")) == (0, len(cluster.nodes))
    assert versions(cluster) == dict.fromkeys(cluster.nodes, KUBERNETES)
    assert [
        node["metadata"]["name"] for node in cluster.get("nodes")["items"] if node["spec"].get("unschedulable")
    ] == []
    jobs.assert_all_stored()


def test_the_upgrade_has_kept_the_settings(cluster, jobs):
    assert not_running(cluster) == []
    assert "No changes." in jobs.succeed("plan").output
