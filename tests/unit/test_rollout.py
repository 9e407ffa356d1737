"""A node's step in a rolling change, with faults in the place of real components. The lab runs the real ones."""

import json

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils import rollout
from ansible_collections.sprayguard.core.plugins.module_utils.rollout import File, Rollout
from ansible_collections.sprayguard.core.plugins.module_utils.rollout_journal import Journal, RolloutError


class Kubelet:
    """Comes up unless its file says `broken`."""

    def __init__(self, file):
        self.file, self.loaded, self.others_ready, self.killed = file, "old", True, False

    def require_ready(self, server):
        if not self.others_ready:
            raise RolloutError("refused")

    def restart(self, name):
        if self.killed:
            raise KeyboardInterrupt
        self.loaded = self.file.read_text()

    def require_up(self, names, since):
        if self.loaded == "broken":
            raise RolloutError("it exits")

    def last_words(self, name):
        return "unknown flag"


@pytest.fixture
def kubelet(tmp_path, monkeypatch):
    monkeypatch.setattr(rollout, "STEADY_SECONDS", 0)
    (tmp_path / "config").write_text("old")
    return Kubelet(tmp_path / "config")


def step(kubelet, content):
    files = [File(str(kubelet.file), content, "kubelet"), File(f"{kubelet.file}.new", content, "kubelet", "0640")]
    return Rollout(files, Journal(str(kubelet.file.with_name("journal"))), kubelet, timeout=0)


def left(kubelet):
    return {path.name: path.read_text() for path in kubelet.file.parent.iterdir()}


def test_a_change_is_taken_up_once(kubelet):
    step(kubelet, "new").run(["other"])
    assert (kubelet.loaded, left(kubelet)) == ("new", {"config": "new", "config.new": "new"})
    assert kubelet.file.with_suffix(".new").stat().st_mode & 0o777 == 0o640
    assert not step(kubelet, "new").needed


def test_nothing_is_touched_while_another_api_server_is_down(kubelet):
    kubelet.others_ready = False
    with pytest.raises(RolloutError, match="at other is not ready"):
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
        with pytest.raises(RolloutError, match=r"unknown flag.*old files are back, and it is healthy"):
            again.run([])
        assert left(kubelet) == {"config": "old"}
    else:
        again.run([])
    assert (kubelet.loaded, "journal" in left(kubelet)) == (outcome, False)


@pytest.mark.parametrize(("text", "words"), [("{", "damaged"), (json.dumps({"version": 2}), "later Sprayguard")])
def test_a_journal_that_cannot_be_trusted_is_refused(kubelet, text, words):
    kubelet.file.with_name("journal").write_text(text)
    with pytest.raises(RolloutError, match=words):
        step(kubelet, "new")
