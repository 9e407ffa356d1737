"""Real members of etcd. Only their starting and stopping is the test's, in place of systemd's."""

import subprocess

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.kinds import NativeEtcd
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._recovery import look, quorum

from tests.support.etcd_cluster import EtcdCluster
from tests.support.paths import TOOLS


class Member(NativeEtcd):
    def __init__(self, etcd, name, root):
        (root / "etc").mkdir(exist_ok=True)
        (root / "etc/etcd.env").write_text(f"ETCD_NAME={name}\nETCD_INITIAL_ADVERTISE_PEER_URLS={etcd.peers[name]}\n")
        paths = {"root": str(root), "bin_dir": str(TOOLS), "etcd_data_dir": str(etcd.data / name)}
        super().__init__(NodeLayout(name, etcd_cert_dir=str(etcd.folder), etcd={"endpoint": etcd.urls[name]}, **paths))
        self.real, self.command, self.failing_starts = etcd, etcd.processes[name].args, 0

    def stop(self):
        if process := self.real.processes.pop(self.layout.host, None):
            process.terminate()
            process.wait()

    def start(self):
        self.failing_starts -= 1
        if self.failing_starts < 0:
            self.real.processes[self.layout.host] = subprocess.Popen(self.command, stderr=subprocess.DEVNULL)


@pytest.fixture
def etcd(tmp_path):
    with EtcdCluster(tmp_path / "etcd", ["a", "b", "c"]) as cluster:
        assert cluster.etcdctl("a", "put", "precious", "1").returncode == 0
        yield cluster


def test_a_dead_member_is_told_from_the_living_and_taken_out(etcd, tmp_path):
    member = Member(etcd, "a", tmp_path)
    etcd.stop("c")
    quorum.persist(member.require_quorum, 60)
    peers = look.etcd(member)["peers"]
    (dead,) = [peer for peer in peers if not peer["answers"]]
    assert (dead["url"], len(peers)) == (etcd.peers["c"], 3)
    quorum.evict(member, [dead["id"], dead["id"]])
    assert {peer["url"] for peer in look.etcd(member)["peers"]} == {etcd.peers["a"], etcd.peers["b"]}


def test_one_member_becomes_a_cluster_and_no_failure_costs_its_data(etcd, tmp_path):
    member, snapshot = Member(etcd, "a", tmp_path), tmp_path / "snapshot.db"
    assert etcd.etcdctl("a", "snapshot", "save", str(snapshot)).returncode == 0
    assert etcd.etcdctl("a", "put", "precious", "2").returncode == 0
    for name in "bc":
        etcd.stop(name)
    assert look.etcd(member).keys() == {"id", "revision"}

    (tmp_path / "cut.db").write_bytes(snapshot.read_bytes()[:-32])
    with pytest.raises(NodeError):
        quorum.regain(member, "1", str(tmp_path / "cut.db"), 60)
    assert ([path.name for path in (etcd.data / "a").iterdir()], "a" in etcd.processes) == (["member"], True)

    member.failing_starts = 1
    with pytest.raises(NodeError, match=r"did not start on the new data .* so the old is back"):
        quorum.regain(member, "2", str(snapshot), 1)

    quorum.regain(member, "3", "", 60)
    assert etcd.etcdctl("a", "get", "precious").stdout.split() == ["precious", "2"]
    assert len(look.etcd(member)["peers"]) == 1
    assert (etcd.data / "a/before-recovery-3/snap/db").exists()

    quorum.regain(member, "4", str(snapshot), 60)
    assert etcd.etcdctl("a", "get", "precious").stdout.split() == ["precious", "1"]
