"""The lab's pieces that need no root."""

import os
import pwd
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lab import cache, cgroups, controller, inventory, node, prerequisites, saves, shapes
from lab.shell import LabError
from tests.support.paths import ROOT


def test_an_interrupted_build_leaves_nothing_and_a_finished_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "CACHE", tmp_path)
    built = []

    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.cached("thing", 1, interrupted)
    assert list(tmp_path.iterdir()) == []
    folders = [cache.cached("thing", inputs, built.append) for inputs in (1, 1, 2)]
    assert (len(built), folders[0] == folders[1], folders[1] == folders[2]) == (2, True, False)


def test_cgroups_of_v1_lie_below_the_callers():
    folders = cgroups.v1_folders("3:cpu,cpuacct:/job\n1:name=systemd:/a:b\n0::/\n")
    assert list(folders.values()) == [
        Path("/sys/fs/cgroup", name) for name in ("cpu,cpuacct/job", "systemd/a:b", "unified")
    ]


def test_a_missing_controller_of_v2_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "MOUNT", tmp_path)
    (tmp_path / "cgroup.controllers").write_text("cpu io memory pids\n")
    assert cgroups.missing_controllers() == ["cpuset"]


def test_further_control_planes_leave_etcd_at_three_members():
    groups = inventory.groups(
        shapes.SHAPES["default"], [node.Node(name) for name in ("cp1", "cp2", "cp3", "cp4", "w1")]
    )
    assert [len(groups[name]) for name in ("kube_control_plane", "etcd", "kube_node")] == [4, 3, 1]


@pytest.mark.parametrize("name", ["", "..", "a/b", "-rf", "a.draft", "x" * 65])
def test_a_saved_labs_name_cannot_leave_its_folder(name):
    with pytest.raises(LabError, match="cannot name a saved lab"):
        saves.load(name)


def test_loading_an_unknown_name_lists_the_saved_ones_and_stops_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(saves, "SAVES", tmp_path)
    monkeypatch.setattr(saves.lifecycle, "power_off", pytest.fail)
    for name in ("fresh", "half.draft"):
        (tmp_path / name).mkdir()
    with pytest.raises(LabError, match=r"The saved ones are: fresh$"):
        saves.load("half")


@pytest.mark.skipif(not shutil.which("rsync"), reason="NO RSYNC")
def test_loading_removes_a_node_that_was_added_after_the_save(tmp_path, monkeypatch):
    state = tmp_path / "state"
    for folder in ("fresh/nodes/cp1/root", "state/nodes/cp4/root/tmp/left"):
        (tmp_path / folder).mkdir(parents=True)
    for owner, name, path in ((saves, "SAVES", tmp_path), (saves, "STATE", state), (node, "DISKS", state / "nodes")):
        monkeypatch.setattr(owner, name, path)
    for name in ("require_own", "power_off", "power_on"):
        monkeypatch.setattr(saves.lifecycle, name, lambda: None)
    monkeypatch.setattr(node.Node, "stop", lambda self: None)
    saves.load("fresh")
    assert node.existing() == [node.Node("cp1")]


def test_without_kubespray_nothing_is_built(tmp_path, monkeypatch):
    monkeypatch.setattr(prerequisites, "ROOT", tmp_path)
    with pytest.raises(LabError, match="KUBESPRAY_SOURCE"):
        prerequisites.check()


def test_make_lab_says_so_before_it_sets_anything_up(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("Makefile", "requirements.lock"):
        shutil.copy(ROOT / name, tmp_path)
    done = subprocess.run(["make", "lab"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert "NO KUBESPRAY" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_through_sudo_root_writes_nothing_into_the_callers_home(tmp_path):
    if subprocess.run("sudo --non-interactive true", shell=True, capture_output=True, check=False).returncode:
        pytest.skip("there is no sudo that needs no password")
    programs = {".venv/bin/python": 'echo "$HOME $XDG_CACHE_HOME $XDG_CONFIG_HOME $LAB_DIR"', "bin/id": "echo 1000"}
    for name, script in {**programs, "lab/ctl": (ROOT / "lab/ctl").read_text()}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"), str(tmp_path))
    env = {**homes, "LAB_DIR": "/srv/lab", "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}
    seen = subprocess.run([tmp_path / "lab/ctl"], env=env, capture_output=True, text=True, check=True).stdout
    assert seen.split() == [os.path.expanduser("~root"), "/srv/lab"]


def test_through_sudo_ansible_takes_the_caller_for_the_controllers_user(monkeypatch):
    monkeypatch.setattr(controller, "UID", pwd.getpwnam("nobody").pw_uid)
    for name in ("USER", "LOGNAME"):
        monkeypatch.setenv(name, "root")
    ask = [sys.executable, "-c", "import getpass; print(getpass.getuser())"]
    assert subprocess.check_output(ask, env=controller.environment(), text=True) == "nobody\n"
