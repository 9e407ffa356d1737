"""The verify role against a real API server and real etcd members. Kubelets, pods and DNS are left to the lab."""

import base64
import json
import os
import re
import socket
import subprocess
import threading
import time

import pytest
import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._verify import ask_api, ask_etcd
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.etcd import etcd as judge_etcd
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import Observed, ObservedHost

from tests.support import pki, released
from tests.support.apiserver import ApiServer
from tests.support.controller import LOCAL
from tests.support.etcd_cluster import EtcdCluster
from tests.support.network import free_port
from tests.support.paths import TOOLS

PLAY = [{"hosts": "all", "gather_facts": False, "tags": "always", "roles": ["sprayguard.core.verify"]}]
# What kubespray_defaults would supply.
DEFAULTS = {
    "kube_override_hostname": "{{ inventory_hostname }}",
    "kube_apiserver_port": 6443,
    "kube_network_plugin": "calico",
    "etcd_deployment_type": "host",
    "etcd_events_cluster_enabled": False,
    "dns_mode": "none",
}
NO_CNI = "container runtime network not ready: NetworkReady=false reason:NetworkPluginNotReady"


def encryption_config(key):
    providers = [{"secretbox": {"keys": [{"name": "key", "secret": key}]}}, {"identity": {}}]
    resources = [{"resources": ["secrets"], "providers": providers}]
    kind = {"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration"}
    return yaml.safe_dump({**kind, "resources": resources})


def new_key():
    return base64.b64encode(os.urandom(32)).decode()


def set_node(server, name, ready="True", message=""):
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}}
    server.kubectl("apply", "--validate=false", "-f-", stdin=json.dumps(node))
    status = {"status": {"conditions": [{"type": "Ready", "status": ready, "message": message}]}}
    server.kubectl("patch", "node", name, "--subresource=status", f"--patch={json.dumps(status)}")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cp1")
    config, key = folder / "encryption.yaml", new_key()
    config.write_text(encryption_config(key))
    with ApiServer(folder, [f"--encryption-provider-config={config}"]) as server:
        server.config, server.key, server.value = config, key, os.urandom(12).hex()
        server.kubectl("create", "secret", "generic", "one", f"--from-literal=password={server.value}")
        # Like every admin.conf while the first control plane is down, this one points at nothing.
        server.node_dir = folder / "node"
        server.node_dir.mkdir()
        dead = server.kubeconfig(server=f"https://127.0.0.1:{free_port()}")
        (server.node_dir / "admin.conf").write_text(yaml.safe_dump(dead))
        # Verify only looks for this process, and a real kubelet cannot run here.
        arguments = ["kubelet", "-c", "read _", f"--config={server.node_dir}/kubelet-config.yaml"]
        with subprocess.Popen(arguments, executable="/bin/sh", stdin=subprocess.PIPE):
            set_node(server, "first")
            yield server


@pytest.fixture(scope="module")
def member(tmp_path_factory):
    with EtcdCluster(tmp_path_factory.mktemp("etcd"), ["e1"]) as cluster:
        yield cluster


class Verify:
    """cp1 is the server, with etcd on a host of its own. Any other host is empty."""

    def __init__(self, controller, server, member):
        self.controller = controller
        empty = str(controller.folder / "empty")
        folders = ("kube_config_dir", "kube_cert_dir", "etcd_cert_dir", "etcd_data_dir")
        self.shared = {**LOCAL, **dict.fromkeys(folders, empty), "bin_dir": str(TOOLS), "verify_wait": 0}
        self.shared |= {"verify_timeout": 40, "verify_skip": ["pods", "flags"], "kube_encrypt_secret_data": True}
        self.internal = {"_layout_etcd": {"endpoint": "{{ url | default('') }}"}, "_layout_root": empty}
        cp1 = {**server.variables, "kube_config_dir": str(server.node_dir), "kube_override_hostname": "First"}
        self.groups = {"kube_control_plane": {"cp1": cp1}, "kube_node": {}, "etcd": {"e1": member.variables("e1")}}

    def run(self, *args, playbook=PLAY, **variables):
        defaults = DEFAULTS if playbook is PLAY else {"dns_mode": "none"}
        groups = {name: {"hosts": hosts} for name, hosts in self.groups.items()}
        inventory = {"all": {"vars": {**defaults, **self.shared, **variables}, "children": groups}}
        path = self.controller.write("inventory/hosts.yml", inventory)
        run = self.controller.run(playbook, "-i", path, "-e", json.dumps(self.internal), *args)
        self.path = path.parent / "artifacts" / "verify.json"
        assert self.path.exists(), run.output
        self.report = json.loads(self.path.read_text())
        return run

    def rows(self, *statuses):
        rows = [row for row in self.report["checks"] if row["status"] in statuses]
        return {(row["check"], row["host"]): row["detail"] for row in rows}


@pytest.fixture
def verify(controller, server, member):
    return Verify(controller, server, member)


def test_a_healthy_cluster_passes_with_one_table_and_no_secret(verify, server):
    run = verify.run("-vvv")
    assert (run.code, verify.report["result"]) == (0, "passed"), verify.report
    released.assert_has_fields("verify", verify.report)
    passed = verify.rows("ok")
    assert passed["readyz", "cp1"] == server.url
    assert passed["nodes", "cp1"] == "Ready as first"
    assert passed["etcd", "e1"] == "leader, no alarms"
    assert passed["secrets", "cp1"] == "1 of 1 read from etcd"
    assert passed["encryption", "cp1"].endswith(", loaded")
    assert passed["certificates", "e1"].startswith("364 days left")
    assert len(re.findall(r"(?m)^CHECK +HOST +STATUS +DETAIL$", run.output)) == 1
    assert re.search(r"(?m)^dns +\(cluster\) +skipped +dns_mode is none$", run.output)
    assert verify.path.stat().st_mode & 0o777 == 0o600
    admin_key = server.kubeconfig()["users"][0]["user"]["client-key-data"]
    for secret in (server.key, server.value, base64.b64encode(server.value.encode()).decode(), admin_key[60:100]):
        assert secret not in run.output + verify.path.read_text()


def test_faults_are_reported_together_while_the_first_control_plane_is_down(verify, server):
    dead = {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": free_port()}
    verify.groups["kube_control_plane"] = {"cp0": dead, **verify.groups["kube_control_plane"]}
    verify.groups["kube_node"] = {"absent": {}, "sick": {"kube_config_dir": str(server.node_dir)}, "gone": dead}
    set_node(server, "sick", "False", "{{ 7 * 191 }} \x1b[2J\nPLEG")
    certificate, _ = pki.issue("old", server.ca, days=-1).save(server.cert_dir, "old")
    server.config.write_text(encryption_config(new_key()))
    try:
        run = verify.run(sprayguard_removed_nodes=["gone"], verify_wait=500)
    finally:
        certificate.unlink()
        server.config.write_text(encryption_config(server.key))
        server.kubectl("delete", "node", "sick")
    assert (run.code, verify.report["result"]) == (2, "failed")
    assert "Waiting for" not in run.output
    failed = verify.rows("failed")
    assert set(failed) == {("nodes", host) for host in ("cp0", "absent", "sick")} | {
        ("encryption", "cp1"),
        ("certificates", "cp1"),
    }
    assert "is not the file that the API server loaded" in failed["encryption", "cp1"]
    assert "old.crt has expired" in failed["certificates", "cp1"]
    assert {host for _, host in verify.rows("unknown")} == {"cp0"}
    assert ("readyz", "cp1") in verify.rows("ok")
    assert "{{ 7 * 191 }} ?[2J PLEG" in run.output
    assert "\x1b" not in run.output


def test_a_limit_excuses_hosts_that_have_not_joined_but_control_planes_are_asked(verify):
    verify.groups["kube_control_plane"]["cp2"] = {}
    verify.groups["kube_node"] = {"w2": {}}
    run = verify.run("--limit=e1")
    assert run.code == 0, run.output
    assert {("readyz", "cp1"), ("nodes", "cp1"), ("secrets", "cp1")} <= set(verify.rows("ok"))
    assert {("readyz", "cp2"), ("nodes", "w2")} <= set(verify.rows("skipped"))


@pytest.mark.parametrize(
    ("args", "code", "result"),
    [(["--check"], 0, "not checked"), (["--tags=download"], 0, "not checked"), ([], 2, "failed")],
)
def test_no_cluster_is_a_failure_only_for_a_whole_run(verify, args, code, result):
    verify.groups = {"kube_control_plane": {"cp1": {}}, "etcd": {"cp1": {"url": "unused"}}}
    run = verify.run(*args)
    assert (run.code, verify.report["result"]) == (code, result), run.output
    assert not verify.rows("ok")


def test_it_waits_for_a_node_that_is_settling(verify, server):
    """The node gets as far as a cluster without a CNI can, as soon as verify has once seen it worse."""
    set_node(server, "first", "False", "container runtime is down")
    start, seen = verify.controller.start, []

    def mend_when_waiting(process):
        for line in process.stdout:
            seen.append(line)
            if line.startswith("Waiting for: nodes"):
                set_node(server, "first", "False", NO_CNI)

    def watched(*args, **options):
        process = start(*args, **options)
        watcher = threading.Thread(target=mend_when_waiting, args=[process])
        watcher.start()
        watcher.join(300)
        return process

    verify.controller.start = watched
    try:
        run = verify.run("--tags=other", verify_wait=200, kube_network_plugin="none")
    finally:
        set_node(server, "first")
    assert run.code == 0, "".join(seen)
    assert "Waiting for: nodes\n" in seen
    assert "until a CNI is installed" in verify.rows("skipped")["nodes", "cp1"]


@pytest.mark.kubespray
def test_the_playbook_compares_flags_with_the_inventory_of_a_host_outside_the_limit(verify):
    verify.controller.write("inventory/group_vars/k8s_cluster.yml", {"kube_profiling": True})
    extra = {"from-facts": "{{ ansible_system }}", "mine": "{{ inventory_hostname }}"}
    run = verify.run(
        "--limit=e1", playbook="playbooks/verify.yml", verify_skip=["pods"], kube_kubeadm_apiserver_extra_args=extra
    )
    assert run.code == 2
    drift = verify.rows("failed")["flags", "cp1"]
    assert "--profiling is unset, the inventory has True" in drift
    assert "--from-facts is unset, the inventory has Linux" in drift
    assert "--mine is unset, the inventory has cp1" in drift
    assert "--storage-backend is unset, the inventory has etcd3" in drift
    assert "--authorization-mode" not in drift
    assert not (verify.controller.folder / "inventory" / "credentials").exists()


def test_a_host_that_accepts_and_says_nothing_is_given_up(verify):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        mute = {"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": silent.getsockname()[1]}
        # SSH's own timeout is out of the way here, as it is on a shared connection.
        verify.groups = {"kube_control_plane": {"cp1": {**mute, "ansible_ssh_timeout": 200}}, "etcd": {"cp1": {}}}
        run = verify.run(verify_timeout=2, url="unused")
    assert run.code == 2
    assert verify.rows("unknown")["host", "cp1"] == "no answer within 4 s"


def test_another_ca_is_not_trusted(server):
    kubeconfig = server.kubeconfig()
    other = base64.b64encode(pki.issue("other").cert_pem).decode()
    kubeconfig["clusters"][0]["cluster"]["certificate-authority-data"] = other
    answers = ask_api.ask(Kubectl(str(TOOLS / "kubectl"), kubeconfig, timeout=60), encrypted=True)
    assert all("wrong CA" in answer["error"] for answer in answers.values())


def test_secrets_come_from_etcd_even_when_the_list_is_cached(server):
    """A GET of one Secret is one read in etcd, and a list is none. The server counts them."""

    def reads():
        counter = r'(?m)^etcd_requests_total\{.*operation="get".*"secrets".*\} (\d+)$'
        return sum(map(int, re.findall(counter, server.kubectl("get", "--raw=/metrics"))))

    def reads_for_one_look():
        before = reads()
        answers = ask_api.ask(Kubectl(str(TOOLS / "kubectl"), str(server.admin_conf), timeout=60), encrypted=False)
        assert answers["secrets"] == {"value": {"read": 1, "listed": 1, "unlisted": 0}}
        return reads() - before

    assert min(reads_for_one_look() for _ in range(5)) == 1  # now and then the server adds reads of its own


def test_many_secrets_are_sampled_without_being_throttled(server):
    secret = {"apiVersion": "v1", "kind": "Secret"}
    items = [{**secret, "metadata": {"name": f"s{number}", "labels": {"many": "yes"}}} for number in range(120)]
    server.kubectl("create", "--validate=false", "-f-", stdin=json.dumps({**secret, "kind": "List", "items": items}))
    # At kubectl's usual five requests a second, the sample would not be read in this time.
    answers = ask_api.ask(Kubectl(str(TOOLS / "kubectl"), str(server.admin_conf), timeout=17), encrypted=False)
    server.kubectl("delete", "--raw=/api/v1/namespaces/default/secrets?labelSelector=many")
    assert answers["secrets"] == {"value": {"read": 100, "listed": 121, "unlisted": 0}}


def test_a_secret_that_cannot_be_decrypted_is_reported(server):
    def etcdctl(*args):
        subprocess.run([TOOLS / "etcdctl", f"--endpoints={server.etcd_url}", *args], check=True, capture_output=True)

    etcdctl("put", "/registry/secrets/default/one", "k8s:enc:secretbox:v1:key:" + os.urandom(40).hex())
    answers = ask_api.ask(Kubectl(str(TOOLS / "kubectl"), str(server.admin_conf), timeout=20), encrypted=False)
    etcdctl("del", "/registry/secrets/default/one")
    server.kubectl("create", "secret", "generic", "one", f"--from-literal=password={server.value}")
    assert "The server failed (5xx)" in answers["secrets"]["error"]


def test_etcd_members_alarms_and_quorum(tmp_path):
    def judged(names, timeout=20):
        hosts = []
        for name in names:
            seen = ask_etcd.ask(Etcdctl(str(TOOLS), cluster.urls[name], cluster.tls(name), timeout))
            hosts.append(ObservedHost(name, name, is_etcd=True, seen={"etcd": {"main": seen}}))
        return {row.host: row.detail for row in judge_etcd(Observed(hosts, now=0)) if row.bad}

    with EtcdCluster(tmp_path, "abc") as cluster:
        assert judged("abc") == {}
        assert "3 members for 2 inventory hosts; no host answers for c" in judged("ab")["(cluster)"]
        assert any(cluster.etcdctl("a", "put", "big", stdin="x" * 2**20).returncode for _ in range(20))
        assert "alarm NOSPACE" in judged("abc")["a"]
        cluster.stop("b")
        cluster.stop("c")
        broken = judged("ab", timeout=2)
        assert "connection refused" in broken["b"]
        assert "alarm NOSPACE" not in broken["a"]


def test_a_403_is_reported_as_one(verify, server):
    conf = server.node_dir / "admin.conf"
    before = conf.read_text()
    conf.write_text(yaml.safe_dump(server.kubeconfig(pki.issue("nobody", server.ca))))
    try:
        verify.run(verify_skip=["flags"])
    finally:
        conf.write_text(before)
    for check in ("nodes", "pods", "dns"):
        assert verify.rows("unknown")[check, "(cluster)"].startswith("on cp1: Access is forbidden (403)")
    assert "no API server answered" not in verify.path.read_text()


@pytest.mark.parametrize("seconds_a_page", [0, 50])
def test_secrets_are_listed_in_pages_and_no_number_of_them_uses_up_the_time(api, monkeypatch, seconds_a_page):
    for number in range(7):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": f"page{number}", "namespace": "default"}}
        api.kubectl("apply", "--validate=false", "-f-", stdin=json.dumps(secret))
    total, clock, page = len(api.kubectl("get", "secrets", "-A", "-oname").split()), [0], Kubectl.page

    def slow_page(self, path):
        try:
            return page(self, path)
        finally:
            clock[0] += seconds_a_page

    monkeypatch.setattr(time, "monotonic", lambda real=time.monotonic: real() + clock[0])
    monkeypatch.setattr(Kubectl, "page", slow_page)
    monkeypatch.setattr(ask_api, "SECRETS_READ", 2)
    found = ask_api._secrets(Kubectl(str(TOOLS / "kubectl"), str(api.admin_conf), timeout=40))
    listed = 2 if seconds_a_page else total
    assert found == {"read": 2, "listed": listed, "unlisted": total - listed}
