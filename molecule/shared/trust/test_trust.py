"""Replacing the CAs and the token key, in order, on a deployed cluster with a workload: `make e2e-trust`."""

import base64
import json
import shutil
import time

import pytest

from tests.benchmarks.deploy import hardened_settings
from tests.support.busy_client import BusyClient
from tests.support.cluster import command, eventually, private_lines, stock_deploy
from tests.support.expiry import expire_the_ca
from tests.support.secrets import leaked

CA, TOKENS = "rotate_ca", "rotate_service_account_key"
STAGES = {
    CA: ("trust_both", "move_clients", "move_servers", "drop_old"),
    TOKENS: ("trust_both", "sign_with_new", "renew_tokens", "drop_old"),
}
UNDER_CAS = "/etc/kubernetes/ssl/[acf]*.key /etc/kubernetes/ssl/etcd/*.key /etc/ssl/etcd/ssl/*-key.pem"
UNDER_CAS += " /etc/kubernetes/*.conf /var/lib/kubelet/pki/kubelet-*-current.pem"
TOKEN_KEY = "/etc/kubernetes/ssl/sa.key"
ALL_KEYS = f"{UNDER_CAS} {TOKEN_KEY}"
TOKEN = "/var/run/secrets/kubernetes.io/serviceaccount/token"


@pytest.fixture(scope="module", autouse=True)
def workload(cluster, jobs):
    """Two pods of which one must stay, and a token Secret of the old kind."""
    serve = "httpd -p 8080; trap exit TERM; sleep inf & wait"  # Kubespray's drain gives a pod 300 s to end
    container = {"name": "c", "image": cluster.busybox, "command": ["sh", "-c", serve]}
    pod = {
        "metadata": {"labels": {"app": "shop"}},
        "spec": {"terminationGracePeriodSeconds": 1, "containers": [container]},
    }
    chosen = {"selector": {"matchLabels": {"app": "shop"}}}
    account = {"name": "legacy", "annotations": {"kubernetes.io/service-account.name": "default"}}
    items = [
        {"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"replicas": 2, "template": pod, **chosen}},
        {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "spec": {"minAvailable": 1, **chosen}},
        {"apiVersion": "v1", "kind": "Secret", "type": "kubernetes.io/service-account-token", "metadata": account},
    ]
    cluster.kubectl(
        "apply", "-f-", stdin="\n".join(json.dumps({"metadata": {"name": "shop"}} | item) for item in items)
    )
    cluster.kubectl("rollout", "status", "deployment/shop")
    jobs.seed(20)


@pytest.fixture(scope="module", autouse=True)
def running_version(cluster, jobs):
    """The shape `default` is deployed a minor version behind its inventory, until the last test."""
    option = "-e", f"kube_version={cluster.get('node', 'cp1')['status']['nodeInfo']['kubeletVersion'][1:]}"
    jobs.settings += option
    return option


def shop(cluster):
    return {pod["metadata"]["name"] for pod in cluster.get("pods", "--selector=app=shop")["items"]}


def authorities(cluster):
    look = "cat /etc/kubernetes/ssl/*ca.crt /etc/kubernetes/ssl/etcd/ca.crt /etc/ssl/etcd/ssl/ca.pem; true"
    return {name: cluster.host(name).check_output("sh -c %s", look) for name in cluster.hosts}


def status(cluster, *options):
    """Of a request to each API server, from the controller."""
    curl = "curl", "--silent", "--insecure", "--noproxy", "*", "--output", "/dev/null", "--write-out", "%{http_code}"
    return {command(*curl, *options, f"{cluster.server(name)}/api").output for name in cluster.control_planes}


def credentials(cluster, folder):
    """Copies, as a thief would have them: the controller's admin.conf, a kubelet's, and the API server's for etcd."""
    folder.mkdir()
    config = json.loads(cluster.kubectl("config", "view", "--raw", "--output=json"))["users"][0]["user"]
    (folder / "admin").write_bytes(b"".join(map(base64.b64decode, config.values())))
    kubelet = cluster.host(cluster.workers[0]).file("/var/lib/kubelet/pki/kubelet-client-current.pem")
    (folder / "kubelet").write_bytes(kubelet.content)
    files = "/etc/kubernetes/ssl/apiserver-etcd-client.* /etc/ssl/etcd/ssl/node-cp1*.pem"
    (folder / "etcd").write_text(cluster.host("cp1").check_output("sh -c %s", f"cat {files} 2>/dev/null; true"))
    return folder


def accepted(cluster, folder):
    etcd = f"https://{cluster.variables[cluster.etcd[0]]['ip']}:2379/version"
    answer = command("curl", "--silent", "--insecure", "--noproxy", "*", "--cert", folder / "etcd", etcd).output
    return [
        status(cluster, "--cert", folder / "admin"),
        status(cluster, "--cert", folder / "kubelet"),
        "etcdserver" in answer,
    ]


def tokens(cluster):
    """A running pod's, and one of the old kind."""
    legacy = base64.b64decode(cluster.get("secret", "legacy")["data"]["token"]).decode()
    return [cluster.kubectl("exec", "deployment/shop", "--", "cat", TOKEN), legacy]


def token_key(cluster):
    return private_lines(cluster.host("cp1").file(TOKEN_KEY).content_string)


def answers(cluster, listed):
    return [status(cluster, "--header", f"Authorization: Bearer {token}") for token in listed]


def assert_gone(cluster, lines):
    """What a restore sets aside is a backup of sorts."""
    folders = "/etc /root /home /run /tmp /var/tmp /var/lib/kubelet/pki /usr/local/share"
    look = f"grep -rhIZE --devices=skip --exclude-dir='before-restore-*' -A60 'PRIVATE KEY|client-key-data' {folders}"
    for name in cluster.hosts:
        assert len(private_lines(cluster.host(name).run("sh -c %s", look).stdout) & lines) == 0, name


@pytest.fixture(scope="module")
def early(cluster, jobs):
    return {"restore": jobs.backup(), "authorities": authorities(cluster)}


def test_check_names_the_stages_and_the_pods_and_changes_nothing(cluster, jobs):
    before = authorities(cluster)
    run = jobs.succeed(CA, "--check")
    assert [
        word
        for word in (*STAGES[CA], "ReplicaSet default/shop-", "DaemonSet kube-system/kube-proxy")
        if word not in run.output
    ] == []
    assert authorities(cluster) == before
    jobs.assert_nothing_left()


def test_all_three_cas_are_replaced_under_load(cluster, jobs, early, tmp_path):
    stolen, old, pods = credentials(cluster, tmp_path / "old"), jobs.key_lines(UNDER_CAS), shop(cluster)
    assert accepted(cluster, stolen) == [{"200"}, {"200"}, True]
    with BusyClient(cluster, jobs.stored) as client:
        jobs.succeed(CA)
    assert client.silent_rounds == 0
    assert accepted(cluster, stolen) == [{"401"}, {"401"}, False]
    assert accepted(cluster, credentials(cluster, tmp_path / "new")) == [{"200"}, {"200"}, True]
    assert shop(cluster) & pods == set()
    assert_gone(cluster, old)
    jobs.assert_all_stored()
    jobs.assert_nothing_left()


def test_the_token_key_is_replaced_and_running_pods_go_on(cluster, jobs):
    pods, old = shop(cluster), token_key(cluster)
    stolen = tokens(cluster)
    assert answers(cluster, stolen) == [{"200"}] * 2
    with BusyClient(cluster, jobs.stored) as client:
        jobs.succeed(TOKENS)
    assert (client.silent_rounds, shop(cluster)) == (0, pods)
    assert (answers(cluster, stolen), answers(cluster, tokens(cluster))) == ([{"401"}] * 2, [{"200"}] * 2)
    assert_gone(cluster, old)
    jobs.assert_nothing_left()


def test_a_backup_from_before_brings_the_old_cas_back_and_says_so(cluster, jobs, early):
    assert "The old CA comes back" in jobs.succeed("restore", *early["restore"]).output
    assert authorities(cluster) == early["authorities"]
    jobs.stored.clear()
    jobs.assert_nothing_left()


@pytest.mark.parametrize(("job", "stage"), [(job, stage) for job in STAGES for stage in STAGES[job][:-1]])
def test_it_rolls_back_from_each_stage(cluster, jobs, job, stage):
    before, keys = authorities(cluster), jobs.key_lines(ALL_KEYS)
    with BusyClient(cluster, jobs.stored) as client:
        forth = jobs.succeed(job, "-vvv", "-e", f"{job}_until={stage}").output
        assert f"Paused after {stage}" in forth
        assert len(leaked(forth, keys | jobs.key_lines(ALL_KEYS))) == 0
        assert f"Finish it with: ansible-playbook playbooks/{job}.yml" in jobs.run("cluster").output
        jobs.succeed(job, "-e", f"{job}_rollback=true")
    assert (client.silent_rounds, authorities(cluster)) == (0, before)
    assert len(jobs.key_lines(ALL_KEYS) ^ keys) <= 2 * 18  # the controller's own
    assert answers(cluster, tokens(cluster)) == [{"200"}] * 2
    jobs.assert_all_stored()
    jobs.assert_nothing_left()


def finish_after_kills(cluster, jobs, job):
    """Each run ends while cp2 is in the middle of a stage. In the second, cp2 and the controller lose power."""
    keys, journal = jobs.key_lines(ALL_KEYS), f"/etc/kubernetes/sprayguard/rollout-{job}.json"
    with BusyClient(cluster, jobs.stored) as client:
        for stage in STAGES[job]:
            step = "have each pod's token" if stage == "renew_tokens" else "change the files"
            with jobs.running(job, until=rf"TASK .*{stage}: {step}.*\nchanged: \[cp1\]") as run:
                wait = f"until [ -e {journal} ]; do sleep 0.1; done"
                assert cluster.host("cp2").run("timeout 60 sh -c %s", wait).rc == 0
                if stage == STAGES[job][1]:
                    cluster.machine("stop", "cp2")
                    jobs.power_off_controller(run)
                    cluster.machine("start", "cp2")
            shutil.rmtree(cluster.credentials, ignore_errors=True)  # as on another controller
        last = jobs.succeed(job, "-vvv")
    assert client.silent_rounds == 0
    assert len(leaked(last.output, keys | jobs.key_lines(ALL_KEYS))) == 0
    jobs.assert_all_stored()
    jobs.assert_nothing_left()


def test_replacing_the_cas_outlives_a_kill_in_each_stage_and_a_power_cut(cluster, jobs, tmp_path):
    stolen, old = credentials(cluster, tmp_path / "old"), jobs.key_lines(UNDER_CAS)
    finish_after_kills(cluster, jobs, CA)
    assert accepted(cluster, stolen) == [{"401"}, {"401"}, False]
    assert_gone(cluster, old)


def test_replacing_the_token_key_outlives_a_kill_in_each_stage_and_a_power_cut(cluster, jobs):
    stolen, old = tokens(cluster), token_key(cluster)
    finish_after_kills(cluster, jobs, TOKENS)
    assert (answers(cluster, stolen), answers(cluster, tokens(cluster))) == ([{"401"}] * 2, [{"200"}] * 2)
    assert_gone(cluster, old)


def test_a_worker_that_is_down_blocks_the_end_and_can_come_back(cluster, jobs):
    worker, only = cluster.workers[0], ("-e", "rotate_ca_only=cluster")
    cluster.kubectl("drain", worker, "--ignore-daemonsets", "--disable-eviction")
    cluster.machine("stop", worker)
    assert f"The last stage would cut off {worker}" in jobs.run(CA, *only).output
    assert "Finished: the cluster CA" in jobs.run(CA, *only, "-e", f"rotate_ca_give_up={worker}").output
    cluster.machine("start", worker)
    assert "No CA was replaced" in jobs.succeed(CA).output
    cluster.kubectl("uncordon", worker)
    jobs.assert_nothing_left()


def test_an_expired_ca_is_replaced(cluster, jobs):
    expire_the_ca(cluster)
    for action in ("stop", "start"):
        for name in cluster.nodes:
            cluster.machine(action, name)
    time.sleep(20)
    with pytest.raises(AssertionError, match="expired"):
        cluster.get("nodes")
    jobs.succeed(CA)
    jobs.assert_all_stored()


def join_a_second_worker(cluster, jobs):
    cluster.machine("add", "w2")
    jobs.succeed("scale")
    eventually(lambda: cluster.wait_for("w2"))


def test_stock_kubespray_keeps_the_new_cas_and_joins_a_node(cluster, jobs, running_version):
    before = authorities(cluster)
    stock_deploy("-e", json.dumps(hardened_settings()), *running_version)
    join_a_second_worker(cluster, jobs)
    assert before.items() <= authorities(cluster).items()


def test_an_upgrade_keeps_the_new_cas(cluster, jobs):
    """Outside the shape `default`, the inventory's version is the running one."""
    if "w2" not in cluster.workers:  # with one worker, the workload's budget blocks the drain
        join_a_second_worker(cluster, jobs)
    before, version = authorities(cluster), cluster.settings["kube_version"]
    jobs.succeed("upgrade_cluster", "-e", f"kube_version={version}")
    versions = {node["status"]["nodeInfo"]["kubeletVersion"] for node in cluster.get("nodes")["items"]}
    assert versions == {f"v{version}"}
    assert authorities(cluster) == before
    jobs.assert_all_stored()
