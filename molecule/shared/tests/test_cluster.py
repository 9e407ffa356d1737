"""The deploy made a working, highly available cluster."""

import json
import re
import secrets

from tests.support.cluster import eventually


def test_three_control_planes_and_any_worker_are_ready(cluster):
    nodes = cluster.get("nodes")["items"]
    ready = {
        node["metadata"]["name"]: "node-role.kubernetes.io/control-plane" in node["metadata"]["labels"]
        for node in nodes
        if any(c["type"] == "Ready" and c["status"] == "True" for c in node["status"]["conditions"])
    }
    assert ready == {**dict.fromkeys(cluster.workers, False), "cp1": True, "cp2": True, "cp3": True}


def test_three_etcd_members_are_healthy(cluster):
    members = json.loads(cluster.etcdctl("endpoint", "health", "--cluster", "--write-out=json").stdout)
    assert [member["health"] for member in members] == [True] * 3


def test_every_control_plane_has_the_stored_certificate_key(cluster):
    stored = (cluster.credentials / "kubeadm_certificate_key.creds").read_text().strip().lower()
    assert re.fullmatch("[0-9a-f]{64}", stored)
    for name in cluster.control_planes:
        config = cluster.host(name).file("/etc/kubernetes/kubeadm-config.yaml").content_string
        same = re.findall(r"certificateKey: (\S+)", config) == [stored]
        assert same, name


def test_a_pod_reaches_one_on_another_node_through_dns_and_a_service(cluster):
    try:
        cluster.start_pod("web", cluster.workers[0], "sh", "-c", "echo serving; httpd -f -p 8080 -h /etc")
        cluster.start_pod("client", "cp2", "sleep", "600")
        cluster.kubectl("expose", "pod", "web", "--port=80", "--target-port=8080")
        fetch = ["wget", "-qO-", "http://web.default.svc.cluster.local/hostname"]
        assert eventually(lambda: cluster.kubectl("exec", "client", "--", *fetch)) == "web\n"
        assert cluster.kubectl("exec", "client", "--", "wget", "-T5", "-qO-", "http://web/hostname") == "web\n"
        assert cluster.kubectl("logs", "web") == "serving\n"
    finally:
        cluster.kubectl("delete", "pod,service", "--selector=test")


def test_writes_work_with_the_first_control_plane_stopped(cluster):
    first, second, third = cluster.control_planes
    value = secrets.token_hex(8)
    name = f"outage-{secrets.token_hex(4)}"
    with cluster.powered_off(first):
        eventually(lambda: cluster.put_secret(name, value, via=second))
        assert cluster.secret(name, via=third) == value
    assert cluster.secret(name, via=first) == value
