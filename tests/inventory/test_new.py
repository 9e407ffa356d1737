"""scripts/new-inventory"""

import json
import stat
import subprocess

import pyrage
import pytest
import yaml

from tests.support.controller import LOCAL
from tests.support.paths import ROOT

THREE = ["--control-planes", "CP1=192.0.2.1", "cp2=192.0.2.2", "007=192.0.2.3"]


def new(controller, *args):
    command = [ROOT / "scripts/new-inventory", controller.folder / "my cluster", *args]
    return subprocess.run(
        command, env={"HOME": str(controller.home), "PATH": "/usr/bin:/bin"}, capture_output=True, text=True
    )


@pytest.mark.kubespray
def test_it_passes_preflight_and_its_key_opens_its_backups(controller):
    assert new(controller, *THREE, "--workers", "w1=192.0.2.4").returncode == 0
    folder, key = controller.folder / "my cluster", controller.home / ".ansible/sprayguard/keys/my cluster.key"
    recipient = str(pyrage.x25519.Identity.from_str(key.read_text().strip()).to_public())
    assert yaml.safe_load((folder / "group_vars/k8s_cluster/backup.yml").read_text())["backup_recipients"] == [
        recipient
    ]
    assert stat.S_IMODE(key.stat().st_mode) == 0o600
    scratch = {name: str(controller.folder / name) for name in ("kube_config_dir", "etcd_data_dir")}
    run = controller.run(
        "playbooks/preflight.yml", "-i", folder, "-e", json.dumps(LOCAL | scratch | {"ansible_become": False})
    )
    assert (run.code, "overrides 0 of" in run.output, "WARNING" in run.output) == (0, True, False), run.output
    before = key.read_text()
    assert ("exists already" in new(controller, *THREE).stderr, key.read_text()) == (True, before)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (THREE[:3], "odd number"),
        ([*THREE, "--workers", "w1=192.0.2.1"], "Two hosts have the address 192.0.2.1"),
        ([*THREE, "--workers", "cp1=192.0.2.9"], "Two hosts have the name cp1"),
        ([*THREE, "--workers", "{{ x }}=192.0.2.9"], "cannot name a node"),
        ([*THREE, "--workers", "w1"], "Write NAME=ADDRESS"),
    ],
)
def test_bad_input_leaves_nothing(controller, args, words):
    done = new(controller, *args)
    assert (bool(done.returncode), words in done.stderr) == (True, True), done.stderr
    assert [path for path in controller.folder.rglob("*") if path.is_file()] == []
