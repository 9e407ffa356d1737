"""Break each thing that verify checks, see it reported, and mend it. Independent faults share one run."""

import base64
import contextlib
import json
import re
import secrets
import shlex
import time

from tests.support import pki
from tests.support.cluster import eventually

WHOLE = "(cluster)"
SSL = "/etc/kubernetes/ssl"
MANIFESTS = "/etc/kubernetes/manifests"
CHECKS = {"readyz", "nodes", "etcd", "pods", "dns", "network", "encryption", "secrets", "certificates", "flags"}


def faults(cluster, *args):
    """Run verify, which must fail, and return what it says of each (check, host) that is failed or unknown."""
    run = cluster.playbook("verify", "-e", "verify_wait=0", *args)
    assert run.code == 2, run.output
    found = {}
    for row in cluster.report("verify")["checks"]:
        if row["status"] in ("failed", "unknown"):
            line = rf"(?m)^{row['check']} +{re.escape(row['host'])} +{row['status'].upper()} "
            assert re.search(line, run.output), run.output
            found[row["check"], row["host"]] = found.get((row["check"], row["host"]), "") + row["detail"] + "\n"
    return found


def mended(cluster):
    cluster.succeed("verify", "-e", "verify_wait=300", "-e", "verify_network_timeout=180")


@contextlib.contextmanager
def changed(cluster, name, path, command):
    """Run `command` on a file, and put the file back afterwards."""
    host, kept = cluster.host(name), f"/root/kept-{secrets.token_hex(4)}"
    host.check_output(f"cp -p {path} {kept}")
    try:
        host.check_output(f"{command} {path}")
        yield
    finally:
        host.check_output(f"mv {kept} {path}")


@contextlib.contextmanager
def stopped(cluster, name, service):
    cluster.host(name).check_output(f"systemctl stop {service}")
    try:
        yield
    finally:
        cluster.host(name).check_output(f"systemctl start {service}")


def processes(cluster, name):
    return cluster.host(name).check_output("cat /proc/[0-9]*/cmdline 2>/dev/null | tr '\\0' ' '; true")


def test_a_healthy_cluster_passes_every_check(cluster):
    mended(cluster)
    rows = cluster.report("verify")["checks"]
    assert {row["check"] for row in rows if row["status"] == "ok"} == CHECKS


def test_faults_that_leave_the_api_working(cluster):
    first, second, third = cluster.control_planes
    worker = cluster.workers[0]
    replicas = cluster.get("deployment", "coredns", "--namespace=kube-system")["spec"]["replicas"]
    expired = base64.b64encode(pki.issue("expired", days=-1).cert_pem).decode()
    with contextlib.ExitStack() as mend:
        scale = ["scale", "deployment", "coredns", "--namespace=kube-system"]
        mend.callback(cluster.kubectl, *scale, f"--replicas={replicas}")
        cluster.kubectl(*scale, "--replicas=0")
        cluster.kubectl("wait", "--for=delete", "pod", "--selector=k8s-app=kube-dns", "--namespace=kube-system")

        mend.enter_context(stopped(cluster, worker, "containerd"))

        for name, path, command in [
            (first, f"{MANIFESTS}/kube-scheduler.yaml", "rm"),
            (first, f"{SSL}/apiserver-kubelet-client.crt", f"echo {expired} | base64 -d >"),
            (second, f"{MANIFESTS}/kube-controller-manager.yaml", "sed -i 's/gc-threshold=.*/gc-threshold=77/'"),
            (second, f"{SSL}/secrets_encryption.yaml", "sed -i 's/name: key/name: other/'"),
        ]:
            mend.enter_context(changed(cluster, name, path, command))

        learner = ["member", "add", "stale", "--learner", "--peer-urls=https://127.0.0.1:2390", "--write-out=json"]
        added = json.loads(eventually(lambda: cluster.etcdctl(*learner)).stdout.splitlines()[0])
        mend.callback(cluster.etcdctl, "member", "remove", f"{added['member']['ID']:x}")

        # An API server that starts beside a Secret it cannot decrypt never gets ready, though /healthz says ok.
        key = "/registry/secrets/default/undecryptable"
        mend.callback(cluster.etcdctl, "del", key)
        cluster.etcdctl("put", key, f"k8s:enc:secretbox:v1:key:{secrets.token_hex(40)}")
        crictl = "/usr/local/bin/crictl"
        cluster.host(third).check_output(f"{crictl} stop --timeout 0 $({crictl} ps --quiet --name kube-apiserver)")

        def have_taken_effect():
            assert "kube-scheduler --" not in processes(cluster, first)
            assert "gc-threshold=77" in processes(cluster, second)
            assert cluster.kubectl("get", "--raw=/healthz", via=third) == "ok"
            cluster.kubectl("wait", "--for=condition=Ready=false", f"node/{worker}", "--timeout=1s")

        eventually(have_taken_effect)
        found = faults(cluster, "-e", "kube_apiserver_request_timeout=7m0s")

    assert "informer-sync" in found["readyz", third]
    assert "not Ready" in found["nodes", worker]
    assert "no host answers for unstarted" in found["etcd", WHOLE]
    assert "kube-scheduler is not running" in found["pods", first]
    assert "coredns: 0 of 0" in found["dns", WHOLE]
    assert "kubernetes.default" in found["dns", first]
    assert "the configs differ" in found["encryption", WHOLE]
    assert "is not the file that the API server loaded" in found["encryption", second]
    assert "apiserver-kubelet-client.crt has expired" in found["certificates", first]
    assert "--terminated-pod-gc-threshold is 77" in found["flags", second]
    for name in cluster.control_planes:
        assert "cannot be read" in found["secrets", name]
        assert "the inventory has 7m0s" in found["flags", name]
    assert not {("readyz", first), ("nodes", first), ("encryption", first), ("certificates", second)} & set(found)
    mended(cluster)


def test_an_etcd_alarm_and_a_stopped_kubelet_under_a_limit(cluster):
    member, worker = cluster.etcd[0], cluster.workers[0]
    status = json.loads(cluster.etcdctl("endpoint", "status", "--write-out=json").stdout)[0]["Status"]
    alarm = {"action": "ACTIVATE", "alarm": "NOSPACE", "memberID": str(status["header"]["member_id"])}
    wrapper = cluster.host(member).file("/usr/local/bin/etcdctl.sh").content_string
    tls = " ".join(re.findall(r"--(?:cacert|cert|key) \S+", wrapper))
    with stopped(cluster, worker, "kubelet"):
        try:
            request = f"--data {shlex.quote(json.dumps(alarm))} https://127.0.0.1:2379/v3/maintenance/alarm"
            cluster.host(member).check_output(f"curl --noproxy '*' --fail --silent --show-error {tls} {request}")
            found = faults(cluster, "--limit", worker)
        finally:
            cluster.etcdctl("alarm", "disarm")
    assert "the kubelet is not running" in found["nodes", worker]
    for name in cluster.etcd:
        assert "alarm NOSPACE" in found["etcd", name]


def test_the_table_comes_promptly_with_the_first_control_plane_down(cluster):
    first, *others = cluster.control_planes
    with cluster.powered_off(first):
        for name in others:
            eventually(lambda name=name: cluster.kubectl("get", "--raw=/readyz", via=name))
        started = time.monotonic()
        found = faults(cluster)
        assert time.monotonic() - started < 60  # SSH alone would wait 300 s
        passed = {(row["check"], row["host"]) for row in cluster.report("verify")["checks"] if row["status"] == "ok"}
    assert {("host", first), ("readyz", first)} <= set(found)
    assert {(check, name) for check in ("readyz", "nodes", "secrets") for name in others} <= passed
    assert {name for check, name in passed if check == "etcd"} - {WHOLE} == set(cluster.etcd) - {first}
    mended(cluster)
