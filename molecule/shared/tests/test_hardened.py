"""The profile is in force, beyond what the benchmark scores."""

import json

import pytest

from tests.support.cluster import eventually


def test_a_privileged_pod_is_rejected(cluster):
    with pytest.raises(AssertionError, match='violates PodSecurity "baseline'):
        cluster.kubectl("run", "root", "--image=none", "--privileged", "--dry-run=server")


def test_anonymous_requests_reach_only_the_health_probes(cluster):
    def status(path):
        curl = "curl -s --noproxy '*' -o /dev/null -w %%{http_code} --cacert /etc/kubernetes/ssl/ca.crt %s"
        return cluster.host(cluster.workers[0]).check_output(curl, cluster.server(cluster.control_planes[0]) + path)

    assert [status(path) for path in ("/readyz", "/version", "/api")] == ["200", "401", "401"]


def test_etcd_runs_as_its_own_user_and_cannot_read_its_cas_key(cluster, host_etcd):
    for name in cluster.etcd:
        host = cluster.host(name)
        assert set(host.check_output("ps -o user= -C etcd").split()) == {"etcd"}
        assert host.run("runuser -u etcd -- cat /etc/ssl/etcd/ssl/ca-key.pem >/dev/null").rc != 0


def test_the_kubelets_filter_lets_the_control_planes_in_and_no_stranger(cluster):
    """The stranger is a second address on a control plane. SSH shows that its packets do arrive."""
    plane, address = cluster.host(cluster.control_planes[-1]), cluster.variables[cluster.workers[0]]["ip"]
    stranger = address.rpartition(".")[0] + ".250"

    def connects(host, port, source=""):
        connect = f"import socket; socket.create_connection(({address!r}, {port}), 3, ({source!r}, 0))"
        return host.run("python3 -c %s", connect).rc == 0

    assert [connects(cluster.host(name), 10250) for name in cluster.control_planes] == [True] * 3
    plane.check_output(f"ip address add {stranger}/32 dev lo")
    try:
        assert (connects(plane, 22, stranger), connects(plane, 10250, stranger)) == (True, False)
    finally:
        plane.check_output(f"ip address del {stranger}/32 dev lo")


def test_the_timer_approves_a_kubelets_new_certificate(cluster):
    worker, served = cluster.host(cluster.workers[0]), "/var/lib/kubelet/pki/kubelet-server-current.pem"
    before = worker.check_output("readlink %s", served)
    worker.check_output("rm %s && systemctl restart kubelet", served)
    plane = cluster.host(cluster.control_planes[-1])
    assert plane.check_output("systemctl is-active sprayguard-kubelet-approver.timer") == "active"

    def renewed():
        plane.check_output("systemctl start sprayguard-kubelet-approver.service")
        assert worker.check_output("readlink %s", served) != before

    eventually(renewed)
    assert cluster.kubectl("get", f"--raw=/api/v1/nodes/{cluster.workers[0]}/proxy/healthz") == "ok"


def test_harden_would_write_what_kubespray_wrote(cluster):
    """Only the manifests of the control planes that joined differ: they name the first one's etcd certificate."""
    run = cluster.succeed("harden", "--check", env={"ANSIBLE_CALLBACK_RESULT_FORMAT": "json"})
    lines = {json.loads(line.strip(" ,")).strip() for line in run.output.splitlines() if line.startswith('        "')}
    planned = {line.split("=")[0] for line in lines if line.startswith(("write /", "+ ", "- "))}
    flags = {f"{sign} --etcd-{kind}file" for sign in "+-" for kind in ("cert", "key")}
    assert planned == (set() if cluster.is_stacked else {"write /etc/kubernetes/manifests/kube-apiserver.yaml", *flags})
