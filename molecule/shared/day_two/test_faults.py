"""The day-two jobs under faults, in order, on a deployed cluster with 1,000 Secrets: `make e2e-faults`."""

import json
import shutil
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.benchmarks.deploy import hardened_settings
from tests.support.busy_client import BusyClient
from tests.support.cluster import eventually, stock_deploy
from tests.support.expiry import expire_all

ROTATE = "rotate_encryption_key"


def restarting_second(stage):
    return rf"TASK .*Restart each API server .*stage {stage} of 5.*\n(ok|changed): \[cp1\]"


def wait_for_journal(cluster, name):
    journal = "/etc/kubernetes/sprayguard/rollout-rotation.json"
    assert cluster.host(name).run("timeout 60 sh -c %s", f"until [ -e {journal} ]; do sleep 0.1; done").rc == 0


def assert_both_keys_in_use(jobs):
    """More than the client's own writes are under the new key, so the rewrite is half done."""
    counts = jobs.key_counts()
    assert min(counts.get(f"k8s:enc:secretbox:v1:{name}:", 0) for name in ("key", "next")) > 300


@pytest.fixture(scope="module", autouse=True)
def seeded(jobs):
    jobs.seed(1000)


def test_a_rotation_outlives_a_kill_in_every_stage(cluster, jobs):
    old = cluster.encryption_key("cp1")
    with BusyClient(cluster, jobs.stored) as client:
        with jobs.running(ROTATE, until=restarting_second(1)):
            wait_for_journal(cluster, "cp2")
        refused = jobs.run("cluster", "--limit", "w1")
        assert refused.code != 0
        assert "Finish it with: ansible-playbook playbooks/rotate_encryption_key.yml" in refused.output

        with jobs.running(ROTATE, until="Take the operator lock.*\n(.*\n)*TASK") as first:
            refused = jobs.run("backup")
            assert refused.code != 0
            assert f"another run holds the lock: {ROTATE}.yml" in refused.output
            jobs.wait_for(first, restarting_second(2))
            wait_for_journal(cluster, "cp2")
            jobs.power_off_controller(first)

        shutil.rmtree(cluster.credentials)  # as on another controller
        with jobs.running(ROTATE, until="TASK .*Rewrite every encrypted resource"):
            eventually(lambda: assert_both_keys_in_use(jobs))
        with jobs.running(ROTATE, until=restarting_second(3)):
            wait_for_journal(cluster, "cp2")
        with jobs.running(ROTATE, until=restarting_second(4)) as run:
            wait_for_journal(cluster, "cp2")
            cluster.machine("stop", "cp2")
            assert run.wait(timeout=300) != 0
            cluster.machine("start", "cp2")
        with jobs.running(ROTATE, until=r"TASK .*Restart each API server .*stage 4 of 5.*\nchanged: \[cp2\]"):
            wait_for_journal(cluster, "cp3")
        with jobs.running(ROTATE, until=restarting_second(5)):
            wait_for_journal(cluster, "cp2")
        jobs.succeed(ROTATE)
    assert client.silent_rounds == 0
    assert old not in {cluster.encryption_key(name) for name in cluster.control_planes}
    assert list(jobs.key_counts()) == ["k8s:enc:secretbox:v1:key:"]
    jobs.assert_all_stored()
    jobs.assert_nothing_left()


def test_stock_kubespray_keeps_the_new_key(cluster, jobs):
    def files():
        look = "sha256sum /etc/kubernetes/ssl/secrets_encryption.yaml"
        return [cluster.host(name).check_output(look) for name in cluster.control_planes]

    before = files()
    shutil.rmtree(cluster.credentials, ignore_errors=True)
    stock_deploy("-e", json.dumps(hardened_settings()))
    assert files() == before
    for name in cluster.control_planes:
        cluster.restart_api_server(name)
    jobs.assert_all_stored()


def test_an_expired_cluster_is_renewed_after_a_kill(cluster, jobs):
    expire_all(cluster)
    for action in ("stop", "start"):
        for name in cluster.nodes:
            cluster.machine(action, name)
    with pytest.raises(AssertionError):
        cluster.get("nodes")
    with jobs.running("renew_certificates", until=r"TASK .*Renew, restart and check.*\n(.+\n)*changed: \[cp1\]"):
        time.sleep(6)
    jobs.succeed("renew_certificates")
    jobs.assert_all_stored()
    assert "Nothing expires within" in jobs.succeed("renew_certificates", "--check").output


def test_a_backup_with_expired_certificates_is_restored(cluster, jobs):
    """They run out between the backup and the restore, etcd's too."""
    values, end = cluster.secret_values(), datetime.now(UTC) + timedelta(seconds=25 * len(cluster.hosts))
    expire_all(cluster, end)
    restore = jobs.backup()
    time.sleep(max(0, (end - datetime.now(UTC)).total_seconds()) + 2)
    expire_all(cluster, end)  # a kubelet may have renewed its own in time
    with pytest.raises(AssertionError):
        cluster.get("nodes")
    assert "kubelet-client-current.pem on w1" in jobs.succeed("restore", *restore).output
    jobs.assert_all_stored(exactly=values)
    assert "Nothing expires within" in jobs.succeed("renew_certificates", "--check").output


def test_three_wiped_control_planes_are_restored_after_kills(cluster, jobs):
    restore, values = jobs.backup(), cluster.secret_values()
    print(f"The backup holds {len(values)} Secrets.")
    for name in list(cluster.control_planes):
        for action in ("remove", "add"):
            cluster.machine(action, name)
    shutil.rmtree(cluster.credentials, ignore_errors=True)
    started = time.monotonic()
    with jobs.running("restore", *restore, until="TASK .*Move the old aside.*\nchanged"):
        print(f"Installing and placing took {time.monotonic() - started:.0f} s.")
    refused = jobs.run("cluster")
    assert refused.code != 0
    assert "A restore is unfinished" in refused.output
    with jobs.running("restore", *restore, until="TASK .*Wait until they are ready"):
        pass
    eventually(lambda: cluster.put_secret("meanwhile", "written"))
    assert "It is in place already" in jobs.succeed("restore", *restore).output
    jobs.assert_all_stored(exactly={**values, "meanwhile": "written"})
    jobs.assert_nothing_left()
