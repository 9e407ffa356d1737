"""The lock's own shell scripts, on a scratch folder."""

import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock as job_lock
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs import operator_lock
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.operator_lock import (
    BusyError,
    Lock,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import JOBS


def shell(script):
    return subprocess.run(["sh", "-c", script], capture_output=True, text=True, check=True).stdout


@pytest.fixture
def lock(tmp_path):
    def make(run, job="backup", who="someone"):
        return Lock(shell, str(tmp_path / "it's run"), str(tmp_path / "state"), run, JOBS[job], who)

    return make


@pytest.fixture
def held(lock):
    """Takes a lock and keeps it, as a live run does."""
    done, threads = threading.Event(), []

    def hold(*args):
        taken = lock(*args)
        taken.acquire(look_only=False)

        def keep():
            while not done.wait(0.2):
                taken.beat()

        threads.append(threading.Thread(target=keep))
        threads[-1].start()
        return taken

    yield hold
    done.set()
    for thread in threads:
        thread.join()


@pytest.mark.parametrize(
    ("first", "second"), [("backup", "backup"), ("cluster", "restore"), ("harden", "preflight"), ("scale", "cleanup")]
)
def test_a_second_operator_is_refused_and_told_who_is_first(lock, held, first, second):
    holder = held("a", first, "ann's $(box)")
    with pytest.raises(BusyError, match=rf"{first}\.yml, ann's \$\(box\)"):
        lock("b", second).acquire(look_only=False)
    assert os.listdir(holder.folder) == ["run-a"]


def test_kubesprays_own_playbooks_still_run_side_by_side(lock, held):
    holder = held("a", "scale")
    assert lock("b", "remove_node").acquire(look_only=False) == []
    assert sorted(os.listdir(holder.folder)) == ["run-a", "run-b"]


def test_of_two_that_start_together_one_goes_on(held):
    with ThreadPoolExecutor(2) as pool:
        outcomes = [type(done.exception()) for done in [pool.submit(held, run) for run in "ab"]]
    assert sorted(outcomes, key=str) == [type(None), BusyError]


def test_a_dead_run_is_waited_out_and_cannot_act_again(lock, monkeypatch):
    monkeypatch.setattr(operator_lock, "LEASE_SECONDS", 2)
    dead, started = lock("a"), time.monotonic()
    dead.acquire(look_only=False)
    lock("b").acquire(look_only=False)
    assert time.monotonic() - started > 1.9
    dead.beat()
    assert os.listdir(dead.folder) == ["run-b"]
    with pytest.raises(NodeError, match="lost its lock"), job_lock.step(dead.path):
        pass


def test_a_look_writes_nothing_and_finds_unfinished_jobs(lock, tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state/rotation.json").touch()
    assert lock("a").acquire(look_only=True) == ["rotation"]
    assert os.listdir(tmp_path) == ["state"]
