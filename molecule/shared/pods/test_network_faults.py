"""Break each thing that verify's check `network` tries, and see it reported. Independent faults share one run."""

import contextlib
import json
import time

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._verify.network_objects import namespace

from tests.support.cluster import eventually

WHOLE = "(cluster)"


@pytest.fixture(autouse=True)
def kube_router(cluster):
    if cluster.settings.get("kube_network_plugin") != "kube-router":
        pytest.skip("the faults are planted in kube-router's network")


def network(cluster):
    """What a failing verify says of the network, by host and status."""
    run = cluster.playbook("verify", "-e", "verify_wait=0", "-e", "verify_network_timeout=15")
    assert run.code == 2, run.output
    rows = {}
    for row in cluster.report("verify")["checks"]:
        if row["check"] == "network":
            rows[row["host"], row["status"]] = rows.get((row["host"], row["status"]), "") + row["detail"] + "\n"
    return rows


def own_namespaces(cluster):
    return [item["metadata"]["name"] for item in cluster.get("namespaces", "--selector=sprayguard-verify")["items"]]


@contextlib.contextmanager
def dropped(cluster, name, rule):
    """In the table `raw`, which comes before all that kube-proxy and the plugin do."""
    cluster.host(name).check_output(f"iptables --table raw --insert {rule} --jump DROP")
    try:
        yield
    finally:
        cluster.host(name).check_output(f"iptables --table raw --delete {rule} --jump DROP")


def test_lost_packets_and_a_plugin_that_enforces_nothing(cluster):
    first, second, third = cluster.control_planes
    worker = cluster.workers[0]
    services, dns = "10.233.0.0/18", "10.233.0.3"
    with contextlib.ExitStack() as mend:
        mend.enter_context(dropped(cluster, second, "PREROUTING --protocol tcp --dport 5353"))
        mend.enter_context(dropped(cluster, third, "OUTPUT --protocol tcp --destination 10.233.64.0/18 --dport 8080"))
        mend.enter_context(dropped(cluster, first, f"PREROUTING --protocol tcp --destination {services} --dport 5353"))
        mend.enter_context(dropped(cluster, first, f"PREROUTING --protocol udp --destination {dns} --dport 53"))
        mend.callback(cluster.host(worker).run, "pkill -CONT -x kube-router")
        # Stopped again whenever its liveness probe has had it replaced
        freeze = "while :; do pkill -STOP -x kube-router; sleep 0.1; done"
        mend.callback(cluster.host(worker).check_output, "systemctl stop freeze-plugin")
        cluster.host(worker).check_output("systemd-run --collect --unit=freeze-plugin sh -c %s", freeze)
        rows = network(cluster)
    assert f"gives no answer to one on {first}" in rows[second, "failed"]
    assert "the kubelet's probe does not reach a pod" in rows[third, "failed"]
    assert "a policy that denies all does not block" in rows[worker, "failed"]
    assert "cannot reach a Service" in rows[WHOLE, "failed"]
    assert "cannot resolve a Service's name" in rows[WHOLE, "failed"]
    assert [rows[name, "failed"].count("\n") for name in (second, third, worker)] == [1, 1, 1]
    assert "closed by a policy" in rows[first, "ok"]
    assert own_namespaces(cluster) == []


def test_a_pod_that_cannot_start_is_reported_with_the_kubelets_words(cluster):
    worker = cluster.workers[0]
    cluster.host(worker).check_output("mv /opt/cni/bin/host-local /opt/cni/bin/away")
    try:
        rows = network(cluster)
    finally:
        cluster.host(worker).check_output("mv /opt/cni/bin/away /opt/cni/bin/host-local")
    assert "a pod does not start" in rows[worker, "failed"]
    assert "host-local" in rows[worker, "failed"]


def test_what_a_killed_run_left_goes_and_what_another_run_uses_stays(cluster):
    _, in_use = (
        cluster.kubectl("create", "-f-", "-ojsonpath={.metadata.name}", stdin=json.dumps(namespace(time.time() + age)))
        for age in (-1, 3600)
    )

    def only_that_one_is_left():
        assert own_namespaces(cluster) == [in_use]

    try:
        cluster.succeed("verify", "-e", "verify_wait=120", "-e", "verify_network_timeout=180")
        eventually(only_that_one_is_left, 60)
    finally:
        cluster.kubectl("delete", "namespace", in_use, "--wait=false")
