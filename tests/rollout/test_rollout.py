"""A node's step in a rolling change, with faults in the place of real components. The lab runs the real ones."""

import json
import threading
from unittest.mock import Mock

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import rollout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.journal import Journal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File, Rollout


class Kubelet:
    """Comes up unless its file says `broken`."""

    node = "w1"

    def __init__(self, file):
        self.file, self.loaded, self.others_ready, self.killed = file, "old", True, False
        self.etcd, self.retired = {}, set()

    def hurry(self, names, since):
        assert not names

    def require_ready(self, server):
        if not self.others_ready:
            raise NodeError("refused")

    def restart(self, name):
        if self.killed:
            raise KeyboardInterrupt
        self.loaded = self.file.read_text()

    def require_up(self, names, since):
        if self.loaded == "broken":
            raise NodeError("it exits")

    def last_words(self, name, since):
        return "unknown flag"


class Pods:
    """One, which is ready unless the kubelet has loaded `no probes`."""

    def __init__(self, kubelet):
        self.kubelet = kubelet

    def ready(self, other_servers):
        if self.kubelet.loaded == "expired":
            raise NodeError("unauthorized")
        return {} if self.kubelet.loaded == "no probes" else {"uid": {"spec": {}}}

    def require_ready(self, uids):
        if uids and self.kubelet.loaded == "no probes":
            raise NodeError("default/web is not ready")


@pytest.fixture
def kubelet(tmp_path, monkeypatch):
    monkeypatch.setattr(rollout, "STEADY_SECONDS", 0)
    (tmp_path / "config").write_text("old")
    return Kubelet(tmp_path / "config")


def step(kubelet, content):
    files = [File(str(kubelet.file), content, "kubelet"), File(f"{kubelet.file}.new", content, "kubelet", "0640")]
    return Rollout(files, Journal(str(kubelet.file.with_name("journal"))), kubelet, Pods(kubelet), timeout=0)


def left(kubelet):
    return {path.name: path.read_text() for path in kubelet.file.parent.iterdir()}


def test_a_member_of_etcd_that_cannot_be_spared_is_left_alone(kubelet):
    class Member:
        def require_spare(self, seconds):
            raise NodeError("another member is not healthy")

    kubelet.etcd = {"kubelet": Member()}
    with pytest.raises(NodeError, match="another member"):
        step(kubelet, "new").run([])
    assert left(kubelet) == {"config": "old"}


def test_the_members_of_two_etcd_clusters_restart_together_and_the_rest_in_turn(kubelet):
    both, done = threading.Barrier(2, timeout=10), []

    def restart(name):
        if name in kubelet.etcd:
            both.wait()
        done.append(name.partition("-")[0])

    kubelet.etcd, kubelet.restart = {"etcd": Mock(), "etcd-events": Mock()}, restart
    change = step(kubelet, "new")
    change.restart |= {"containerd", *kubelet.etcd}
    change.run([])
    assert done == ["containerd", "etcd", "etcd", "kubelet"]


def test_a_change_is_taken_up_once(kubelet):
    step(kubelet, "new").run(["other"])
    assert (kubelet.loaded, left(kubelet)) == ("new", {"config": "new", "config.new": "new"})
    assert kubelet.file.with_suffix(".new").stat().st_mode & 0o777 == 0o640
    assert not step(kubelet, "new").needed


def test_nothing_is_touched_while_another_api_server_is_down(kubelet):
    kubelet.others_ready = False
    with pytest.raises(NodeError, match="at other is not ready"):
        step(kubelet, "new").run(["other"])
    assert left(kubelet) == {"config": "old"}


@pytest.mark.parametrize(("content", "outcome"), [("new", "new"), ("broken", "old")])
def test_a_killed_step_is_finished_or_undone_by_the_next_run(kubelet, content, outcome):
    kubelet.killed = True
    with pytest.raises(KeyboardInterrupt):
        step(kubelet, content).run([])
    kubelet.killed = False
    again = step(kubelet, content)
    assert again.needed
    if content == "broken":
        with pytest.raises(NodeError, match=r"unknown flag.*old files are back, and it is healthy"):
            again.run([])
        assert left(kubelet) == {"config": "old"}
    else:
        again.run([])
    assert (kubelet.loaded, "journal" in left(kubelet)) == (outcome, False)


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_step_that_costs_a_pod_is_undone_also_by_the_next_run(kubelet, is_killed):
    if is_killed:
        kubelet.killed = True
        with pytest.raises(KeyboardInterrupt):
            step(kubelet, "no probes").run([])
        kubelet.killed, kubelet.loaded = False, "no probes"
    with pytest.raises(NodeError, match=r"default/web is not ready.*old files are back, and it is healthy"):
        step(kubelet, "no probes").run([])
    assert (kubelet.loaded, left(kubelet)) == ("old", {"config": "old"})


def test_a_step_that_mends_the_api_goes_on_and_says_what_it_could_not_check(kubelet):
    kubelet.loaded = "expired"
    mending = step(kubelet, "new")
    mending.run([])
    assert (kubelet.loaded, mending.warnings) == ("new", ["w1: the pods are not checked in this step: unauthorized"])


def test_a_journal_without_pods_is_finished(kubelet):
    """As release 0.2 wrote it."""
    kubelet.file.write_text("new")
    record = {"version": 1, "files": {str(kubelet.file): ["old", "new"]}, "restart": ["kubelet"]}
    kubelet.file.with_name("journal").write_text(json.dumps(record))
    step(kubelet, "new").run([])
    assert (kubelet.loaded, "journal" in left(kubelet)) == ("new", False)


@pytest.mark.parametrize(("text", "words"), [("{", "damaged"), (json.dumps({"version": 2}), "later Sprayguard")])
def test_a_journal_that_cannot_be_trusted_is_refused(kubelet, text, words):
    kubelet.file.with_name("journal").write_text(text)
    with pytest.raises(NodeError, match=words):
        step(kubelet, "new")
