"""One pass of each day-two job, in order."""

import io
import json
import tarfile
from pathlib import Path

import pyrage
import pytest

from tests.support.busy_client import BusyClient
from tests.support.secrets import leaked

ETCD_KEYS = "/etc/ssl/etcd/ssl/[amn]*-key.pem /etc/kubernetes/ssl/etcd/[hps]*.key"
EVENT = {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "noted"}, "involvedObject": {"namespace": "default"}}


@pytest.fixture(scope="module")
def backup(cluster, jobs):
    jobs.seed(50)
    cluster.kubectl("create", "--filename=-", stdin=json.dumps(EVENT))
    return jobs.backup()


@pytest.fixture(scope="module")
def before(cluster, backup):
    return {"restore": backup, "values": cluster.secret_values(), "key": cluster.encryption_key("cp1")}


def test_a_backup_opens_and_holds_every_core_host(cluster, jobs, backup):
    content = pyrage.decrypt(Path(backup[1].partition("=")[2]).read_bytes(), [jobs.identity])
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        manifest = json.load(archive.extractfile("manifest.json"))
    assert ("events" in manifest) == bool(cluster.settings.get("etcd_events_cluster_enabled"))
    assert (set(manifest["hosts"]), manifest["problems"]) == ({*cluster.control_planes, *cluster.etcd}, [])


@pytest.mark.parametrize("job", ["rotate_encryption_key", "renew_certificates"])
def test_check_shows_the_plan_and_changes_nothing(cluster, jobs, before, job):
    def state():
        files = "find /etc/kubernetes /etc/ssl/etcd -type f -exec sha256sum {} + | sort"
        look = f"{files}; pgrep -x 'kubelet|kube-apiserver|etcd'"
        return {name: cluster.host(name).check_output("sh -c %s", look) for name in cluster.control_planes}

    was = state()
    run = jobs.succeed(job, "--check", "-e", "renew_certificates_force=true")
    assert "changed: [" in run.output
    assert state() == was


def test_a_rotation_loses_nothing_and_ends_as_kubespray_keeps_it(cluster, jobs, before):
    with BusyClient(cluster, jobs.stored) as client:
        run = jobs.succeed("rotate_encryption_key", "-vvv")
    assert client.silent_rounds == 0
    (key,) = {cluster.encryption_key(name) for name in cluster.control_planes}
    assert key != before["key"]
    assert len(leaked(run.output, {before["key"], *cluster.secrets()})) == 0
    is_stored = (cluster.credentials / "kube_encrypt_token.creds").read_text().strip() == key
    assert is_stored
    assert list(jobs.key_counts()) == ["k8s:enc:secretbox:v1:key:"]
    jobs.assert_all_stored()


def test_a_forced_renewal_changes_every_served_certificate(cluster, jobs, before):
    served, kubeconfig = jobs.served(), (cluster.artifacts / "admin.conf").read_text()
    old = jobs.key_lines(f"{ETCD_KEYS} /etc/kubernetes/ssl/apiserver*.key /etc/kubernetes/admin.conf")
    with BusyClient(cluster, jobs.stored) as client:
        run = jobs.succeed("renew_certificates", "-e", "renew_certificates_force=true", "-vvv")
    new = jobs.key_lines(f"{ETCD_KEYS} /etc/kubernetes/ssl/apiserver*.key /etc/kubernetes/admin.conf")
    assert (len(old & new), len(leaked(run.output, new)), "The old certificates stay valid" in run.output) == (
        0,
        0,
        True,
    )
    assert client.silent_rounds == 0
    assert len(jobs.served() - served) == 6
    is_refreshed = (cluster.artifacts / "admin.conf").read_text() != kubeconfig
    assert is_refreshed
    for name in cluster.control_planes:
        assert cluster.host(name).run("cmp /root/.kube/config /etc/kubernetes/admin.conf").rc == 0
    jobs.assert_all_stored()


def test_a_backup_from_before_the_rotation_is_restored(cluster, jobs, before):
    revision = int(cluster.get("secrets")["items"][-1]["metadata"]["resourceVersion"])
    cluster.kubectl("delete", "secret", next(iter(before["values"])))
    cluster.kubectl("delete", "event", "noted")
    jobs.succeed("restore", *before["restore"])
    assert cluster.get("event", "noted")["metadata"]["name"] == "noted"
    jobs.assert_all_stored(exactly=before["values"])
    is_stored = (cluster.credentials / "kube_encrypt_token.creds").read_text().strip() == before["key"]
    assert is_stored
    cluster.put_secret("afterwards", "new")
    assert int(cluster.get("secret", "afterwards")["metadata"]["resourceVersion"]) > revision + 10**9
    for name in cluster.etcd:
        assert cluster.host(name).run("sh -c 'test -s /var/lib/etcd/before-restore-*/snap/db'").rc == 0
    jobs.assert_nothing_left()
