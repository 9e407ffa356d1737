"""What the last release left on a cluster, today's code takes over. In order, on a deployed one: `make e2e-release`."""

import pytest

from tests.support.cluster import command
from tests.support.paths import KUBESPRAY

RELEASE, ROTATE = "31464bc", "rotate_encryption_key"
APPROVER = "/etc/kubernetes/sprayguard/kubelet-approver.pyz"


@pytest.fixture(scope="module")
def released(cluster, jobs, tmp_path_factory):
    """The same operator, with that release's checkout."""
    folder = tmp_path_factory.mktemp("release")
    assert command("sh", "-ec", f"git archive {RELEASE} >{folder}.tar; tar -xf {folder}.tar -C {folder}").code == 0
    (folder / "kubespray").rmdir()
    (folder / "kubespray").symlink_to(KUBESPRAY)
    plays = ("inventory", "profile", "kubelet_certificates")
    (folder / "playbooks/approver.yml").write_text("".join(f"- import_playbook: plays/{name}.yml\n" for name in plays))
    return jobs.from_checkout(folder)


@pytest.fixture(scope="module")
def before(cluster, jobs, released):
    jobs.seed(50)
    return {"restore": released.backup(), "values": cluster.secret_values(), "key": cluster.encryption_key("cp1")}


def test_its_approver_keeps_working_and_is_replaced(cluster, jobs, released):
    def approvers():
        start = f"systemctl start sprayguard-kubelet-approver.service && sha256sum {APPROVER}"
        return {cluster.host(name).check_output("sh -c %s", start) for name in cluster.control_planes}

    ours = approvers()
    released.succeed("approver")
    theirs = approvers()
    jobs.succeed("verify")
    assert approvers() == theirs != ours
    jobs.succeed("harden")
    assert approvers() == ours


def test_its_killed_rotation_is_finished(cluster, jobs, released, before, host_etcd):
    journal = "/etc/kubernetes/sprayguard/rollout-rotation.json"
    with released.running(ROTATE, until=r"TASK .*Restart each API server .*stage 3 of 5.*\nchanged: .*item=cp1"):
        assert cluster.host("cp2").run("timeout 60 sh -c %s", f"until [ -e {journal} ]; do sleep 0.1; done").rc == 0
    assert "Finishing the rotation" in jobs.succeed(ROTATE).output
    assert before["key"] not in {cluster.encryption_key(name) for name in cluster.control_planes}
    assert list(jobs.key_counts()) == ["k8s:enc:secretbox:v1:key:"]
    jobs.assert_all_stored()


def test_its_backup_is_restored(cluster, jobs, before):
    cluster.kubectl("delete", "secret", next(iter(before["values"])))
    jobs.succeed("restore", *before["restore"])
    jobs.assert_all_stored(exactly=before["values"])
    jobs.assert_nothing_left()
