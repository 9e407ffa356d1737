"""A deployed cluster's later life, in order. Each test builds on the one before: `make e2e-lifecycle`."""

import secrets
import shutil

from tests.support.secrets import leaked

VALUE = secrets.token_hex(8)


def nodes(cluster):
    return {node["metadata"]["name"] for node in cluster.get("nodes")["items"]}


def etcd(cluster):
    """Each member's process and certificate."""
    path = "/etc/kubernetes/ssl/etcd/server.crt" if cluster.is_stacked else "/etc/ssl/etcd/ssl/member-{}.pem"
    look = f"pgrep -x etcd; sha256sum {path}"
    return [cluster.host(name).check_output("sh -c %s", look.format(name)) for name in cluster.etcd]


def processes(cluster):
    look = "pgrep -lx 'kubelet|kube-[acps].*|containerd|coredns|nginx'"  # Kubespray restarts kube-router
    return {name: cluster.host(name).check_output(look) for name in cluster.nodes}


def test_the_key_guard_refuses_what_would_lose_the_key(cluster):
    cluster.put_secret("precious", VALUE)
    run = cluster.succeed("preflight", "-vvvv")
    assert run.output.count("from the control planes") == 2
    assert len(leaked(run.output, cluster.secrets())) == 0
    for setting, words in [
        (f"kube_encrypt_token={secrets.token_hex(16)}", "kube_encrypt_token"),
        ("kube_encryption_algorithm=aescbc", "cannot read the stored Secrets"),
        ('{"kube_encrypt_secret_data": false}', "stored Secrets would become unreadable"),
    ]:
        run = cluster.playbook("cluster", "--limit", "w1", "-e", setting)
        assert run.code != 0
        assert words in run.output
        assert "PLAY [Bootstrap hosts" not in run.output


def test_a_second_run_repairs_files_keeps_the_keys_restarts_nothing_and_mints_no_token(cluster):
    worker, files = cluster.host(cluster.workers[0]), "/tmp/releases/crictl* /usr/local/bin/crictl /opt/cni/bin/vlan"
    sums = worker.check_output("sh -c %s", f"sha256sum {files}")
    worker.check_output("sh -c %s", f"echo broken | tee {files}")
    before, running = (cluster.encryption_key("cp1"), etcd(cluster)), processes(cluster)
    run = cluster.succeed("cluster")
    is_kept = (cluster.encryption_key("cp1"), etcd(cluster)) == before
    assert is_kept
    assert processes(cluster) == running
    assert worker.check_output("sh -c %s", f"sha256sum {files}") == sums
    assert [run.output.count(task) for task in ("CNI | Copy cni plugins", "download : Extract_file")] == [1, 0]
    assert [task for task in ("Create kubeadm token", "Upload certificates") if task in run.output] == []
    cluster.assert_scrubbed()


def test_scale_adds_a_worker_after_the_scrub(cluster):
    cluster.machine("add", "w2")
    cluster.succeed("scale", "--limit", "w2")
    assert "w2" in nodes(cluster)
    assert cluster.kubectl("get", "--raw=/api/v1/nodes/w2/proxy/healthz") == "ok"
    cluster.assert_scrubbed()


def test_remove_node_takes_it_away(cluster):
    cluster.succeed("remove_node", "-e", "node=w2", "-e", "skip_confirmation=true")
    assert "w2" not in nodes(cluster)
    allowed = cluster.host("cp1").file("/etc/kubernetes/sprayguard/kubelet-approver.json").content_string
    assert ('"w1"' in allowed, '"w2"' in allowed) == (True, False)
    cluster.machine("remove", "w2")


def test_a_secret_outlives_lost_credentials_and_a_new_control_plane(cluster, host_etcd):
    key = cluster.encryption_key("cp1")
    shutil.rmtree(cluster.credentials)
    cluster.machine("add", "cp4")
    cluster.succeed("cluster", "--limit", "cp4")
    assert cluster.encryption_key("cp4") == key

    shutil.rmtree(cluster.credentials)
    before = etcd(cluster)
    run = cluster.succeed("cluster", "-v", "--diff")
    assert etcd(cluster) == before
    assert len(leaked(run.output, cluster.secrets())) == 0
    for name in cluster.control_planes:
        cluster.restart_api_server(name)
    assert [cluster.secret("precious", via=name) for name in cluster.control_planes] == [VALUE] * 4
    assert (cluster.credentials / "kube_encrypt_token.creds").read_text().strip() == key
    cluster.assert_scrubbed()


def test_a_new_name_gets_etcd_new_certificates(cluster, host_etcd):
    before = etcd(cluster)
    cluster.succeed("cluster", "--tags", "etcd", "-e", '{"etcd_cert_alt_ips": ["192.0.2.7"]}')
    assert not set(etcd(cluster)) & set(before)
    served = "openssl s_client -connect 127.0.0.1:2379 </dev/null 2>/dev/null | openssl x509 -noout -text"
    for name in cluster.etcd:
        assert "192.0.2.7" in cluster.host(name).check_output("sh -c %s", served)
        assert cluster.host(name).file("/etc/etcd.env").mode == 0o600


def test_reset_leaves_no_key_and_no_unit_of_ours(cluster):
    cluster.succeed("reset", "-e", "skip_confirmation=true", "-e", "reset_confirmation=yes")
    for name in cluster.hosts:
        host = cluster.host(name)
        assert not host.file("/etc/kubernetes").exists
        assert host.check_output("find /etc/systemd/system -name '*sprayguard*' -o -name prepare.sh") == ""
        assert host.run("systemctl is-active sprayguard-kubelet-approver.timer").rc != 0
    assert cluster.report("audit")["findings"] == []
