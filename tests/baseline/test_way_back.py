"""The copy and the way back to it, below a scratch root. The timer itself runs in `make e2e-os`."""

import os
import random
import stat
import subprocess
import sys

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._baseline.way_back import UNIT, WayBack
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError


@pytest.fixture
def way(tmp_path, monkeypatch):
    (tmp_path / "systemctl").write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/calls\n')
    (tmp_path / "systemctl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    for folder in ("etc/ssh", "etc/pam.d", "etc/systemd/system", "proc/sys/net"):
        (tmp_path / "root" / folder).mkdir(parents=True)
    return WayBack(str(tmp_path / "home"), str(tmp_path / "root"))


def state(root):
    def look(path):
        return path.lstat().st_mode, os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {path: look(path) for path in root.rglob("*")}


def stir(rng, root):
    for _ in range(8):
        path = root / rng.choice(["etc/ssh", "etc/pam.d"]) / rng.choice("abcd")
        subprocess.run(["rm", "-rf", path], check=True)
        kind = rng.choice(["file", "folder", "link", "nothing"])
        if kind == "file":
            path.write_bytes(rng.randbytes(5))
            path.chmod(rng.choice([0o600, 0o644]))
        elif kind == "folder":
            (path / "below").mkdir(parents=True)
        elif kind == "link":
            path.symlink_to(rng.choice(["/dev/null", "nowhere", "."]))


def test_whatever_happens_to_the_files_is_undone_also_after_a_killed_run(way, tmp_path):
    rng, root = random.Random(18), tmp_path / "root"
    for _ in range(8):
        stir(rng, root)
        (root / "proc/sys/net/a").write_text("1\n")
        before = state(root)
        for _ in range(2):
            way.begin(["net.a", "net.absent"], 60)
            stir(rng, root)
            (root / "proc/sys/net/a").write_text("0\n")
            (root / "etc/securetty").write_text("new")
        way.undo()
        assert (state(root), os.listdir(way.home)) == (before, [])
    assert "restart sshd.service" in (tmp_path / "calls").read_text()


def test_the_copy_is_private_and_goes_with_the_timer(way, tmp_path):
    way.begin([], 60)
    assert stat.S_IMODE(os.stat(way.folder).st_mode) == 0o700
    assert "OnActiveSec=60" in (tmp_path / f"root/etc/systemd/system/{UNIT}.timer").read_text()
    whole = "import sys; sys.path.insert(0, sys.argv[1]); import " + WayBack.__module__
    subprocess.run([sys.executable, "-IS", "-c", whole, f"{way.folder}/undo.pyz"], check=True)
    way.keep()
    assert (os.listdir(way.home), os.listdir(tmp_path / "root/etc/systemd/system")) == ([], [])


@pytest.mark.parametrize("step", [WayBack.keep, lambda way: way.extend(1)])
def test_nothing_goes_on_once_the_timer_has_acted(way, step):
    way.begin([], 1)
    way.undo()
    with pytest.raises(NodeError, match="its time ran out"):
        step(way)
