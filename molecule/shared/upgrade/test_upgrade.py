"""From the version before to the lab's newest, in the shape `default`: `make e2e-upgrade`."""

import json

from tests.support.busy_client import BusyClient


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


def test_a_killed_upgrade_goes_on_and_leaves_no_node_cordoned(cluster, jobs):
    with BusyClient(cluster, jobs.stored) as client:
        with jobs.running("upgrade_cluster", until=r"TASK .*Cordon node.*\nchanged: \[cp2"):
            pass
        assert cluster.get("node", "cp2")["spec"]["unschedulable"]
        run = jobs.succeed("upgrade_cluster")
    assert (client.silent_rounds, run.output.count("Stop if the cluster is less healthy")) == (0, len(cluster.nodes))
    nodes = cluster.get("nodes")["items"]
    assert {node["status"]["nodeInfo"]["kubeletVersion"] for node in nodes} == {f"v{cluster.settings['kube_version']}"}
    assert [node["metadata"]["name"] for node in nodes if node["spec"].get("unschedulable")] == []
    assert "No changes." in jobs.succeed("plan").output
    jobs.assert_all_stored()
