"""The timers' program as backup.yml installs it, with real etcd, age and rclone. The tests play systemd's part."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile
import time
from pathlib import Path

import pyrage
import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels, releases
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule import (
    board,
    maker,
    period,
    sealing,
    share,
)
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import Order, Settings
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import archive

from tests.support import pki
from tests.support.cluster import eventually
from tests.support.controller import Controller
from tests.support.etcd_cluster import EtcdCluster
from tests.support.keyed_nodes import Cluster
from tests.support.paths import TOOLS

pytestmark = [pytest.mark.kubespray, pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="NO SYSTEMD")]
KEY, PASSWORD, CHECKSUM = pyrage.x25519.Identity.generate(), os.urandom(12).hex(), "sha256:" + "0" * 64
HOSTS, UNIT = ("cp1", "cp2", "e1"), "root/etc/systemd/system/sprayguard-backup"


class Site(Cluster):
    """Two control planes, and etcd apart."""

    def __init__(self, controller, etcd):
        super().__init__(controller, planes=2)
        self.etcd, self.nodes, self.far = etcd, controller.folder / "nodes", controller.folder / "far"
        self.far.mkdir()
        self.hosts["etcd"] = {"hosts": {"e1": {}}}
        home = f"{self.nodes}/{{{{ inventory_hostname }}}}"
        self.variables = {
            "backup_schedule": "yearly",
            "backup_recipients": [str(KEY.to_public())],
            "backup_remote": f"far:{self.far}",
            "backup_remote_config": {"far": {"type": "local", "password": PASSWORD}},
            "backup_node_dir": f"{home}/var 100%",
            "backup_metrics_dir": f"{home}/metrics",
            "restore_identity": str(controller.write("key.txt", str(KEY))),
            **dict.fromkeys(("backup_age_checksum", "backup_rclone_checksum", "etcd_binary_checksum"), CHECKSUM),
        }
        paths = {"kube_config_dir": "k8s", "bin_dir": "bin", "operator_lock_dir": "run", "_layout_root": "root"}
        self.everywhere = {name: f"{home}/{path}" for name, path in paths.items()} | etcd.variables("e1")
        self.everywhere |= {"backup_spool_dir": str(controller.tmp), "_layout_etcd": {"endpoint": etcd.urls["e1"]}}
        controller.write("path/systemctl", f'#!/bin/sh\necho "$*" >>{controller.folder}/systemctl\n').chmod(0o700)
        (controller.folder / "path/rclone").symlink_to(TOOLS / "rclone")
        self.env = {"PATH": f"{controller.folder}/path:{os.environ['PATH']}"}
        self.ca = pki.issue("kubernetes")
        for name in HOSTS:
            self.install_programs(name)
        for name in self.planes:
            self.make_control_plane(name)
        controller.write("nodes/e1/root/etc/etcd.env", "ETCD_NAME=etcd1\n")
        (etcd.folder / "many.pem").write_bytes(os.urandom(2 << 20))  # more than etcd takes at once

    def install_programs(self, name):
        folder = self.nodes / name / "bin/sprayguard"
        folder.mkdir(parents=True)
        for release, programs in releases.PROGRAMS.items():
            (folder / f"{release}.release").write_text(CHECKSUM)
            for program in (program for program in programs if (TOOLS / program).exists()):
                (folder / program).symlink_to(TOOLS / program)
        if name == "e1":
            (folder.parent / "etcdctl").symlink_to(TOOLS / "etcdctl")

    def make_control_plane(self, name):
        tls, ssl = self.etcd.tls("e1"), self.nodes / name / "k8s/ssl"
        self.ca.save(ssl, "ca")
        flags = {"etcd-servers": f"https://127.0.0.1:1,{self.etcd.urls['e1']}", "etcd-cafile": tls["cacert"]}
        flags |= {"etcd-certfile": tls["cert"], "etcd-keyfile": tls["key"]}
        lines = [*(f"    - --{flag}={value}" for flag, value in flags.items()), "    image: kube-apiserver:v1.34.3"]
        self.controller.write(f"nodes/{name}/k8s/manifests/kube-apiserver.yaml", "\n".join(lines))

    def run(self, name, *args, **variables):
        extra = json.dumps({**self.everywhere, **variables})
        playbook = f"playbooks/{name}.yml" if isinstance(name, str) else name
        return self.controller.run(playbook, "-i", self.save(), "-e", extra, *args, env=self.env)

    def var(self, host):
        return self.nodes / host / "var 100%"

    def stored(self, host):
        return self.nodes / host / "root/etc/sprayguard/backup.json"

    def settings(self, host):
        return Settings.load(str(self.stored(host)))

    def start(self, host, unit=""):
        line = re.search("^ExecStart=(.*)", (self.nodes / host / f"{UNIT}{unit}.service").read_text(), re.MULTILINE)
        python, *rest = shlex.split(line[1].replace("%%", "%"))
        process = subprocess.Popen([python, "-S", *rest], env=self.env, stdout=subprocess.PIPE, text=True)
        self.started.append(process)
        return process

    def fire(self, *hosts):
        processes = [self.start(host) for host in hosts]
        assert [process.wait(200) for process in processes] == [0] * len(hosts)

    def upkeep(self, host):
        assert self.start(host, "-upkeep").wait(200) == 0
        return json.loads((self.var(host) / "status.json").read_text())

    def backups(self):
        return sorted(self.nodes.glob("*/var*/backups/*.tar.age"), key=lambda path: path.name)

    def new_period(self):
        assert self.etcd.etcdctl("e1", "del", board.STATE + board.DONE).returncode == 0
        time.sleep(1)

    def error(self, host):
        path = self.var(host) / period.ATTEMPT
        return json.loads(path.read_text())["error"] if path.exists() else ""

    def set_patience(self, seconds):
        for path in map(self.stored, HOSTS):
            path.write_text(re.sub(r'"patience": \d+', f'"patience": {seconds}', path.read_text()))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("schedule")
    with EtcdCluster(folder / "etcd", ["e1"], quota=2**28, data=folder / "data") as etcd:
        site = Site(Controller(folder), etcd)
        site.first_run = site.run("backup", "-vvv", "--diff")
        assert site.first_run.code == 0, site.first_run.output
        yield site


@pytest.fixture
def site(installed):
    installed.started = []
    installed.new_period()
    installed.set_patience(60)
    for path in installed.nodes.glob("*/var*/backups"):
        shutil.rmtree(path)
    yield installed
    for process in installed.started:
        with process:
            process.kill()


def test_the_install_shows_no_password_and_gives_none_to_etcds_host(site):
    assert (PASSWORD in site.first_run.output, "Uploaded it to backup_remote" in site.first_run.output) == (False, True)
    stored = [(PASSWORD in path.read_text(), path.stat().st_mode & 0o777) for path in map(site.stored, HOSTS)]
    assert stored == [(True, 0o600), (True, 0o600), (False, 0o600)]
    assert "OnCalendar=yearly UTC\n" in (site.nodes / f"e1/{UNIT}.timer").read_text()


def test_one_backup_for_each_period_like_the_controllers_own(site):
    site.fire(*HOSTS)
    site.fire(*HOSTS)
    (made,), (by_hand,) = site.backups(), site.folder.glob("artifacts/backups/*.age")
    ours, theirs = (archive.check(path, [KEY]) for path in (made, by_hand))
    same = ("version", "cluster_name", "identity", "kube_versions", "hosts")
    assert ([ours[name] for name in same], ours["problems"]) == ([theirs[name] for name in same], [])
    assert (list(ours["hosts"]), set(ours), set(ours["snapshot"])) == (
        list(HOSTS),
        set(theirs),
        set(theirs["snapshot"]),
    )
    ours, theirs = (
        {member.name: file and file.read() for member, file in archive.entries(path, [KEY]) if "hosts/" in member.name}
        for path in (made, by_hand)
    )
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if ours[name] != theirs[name] and not name.endswith(".log")] == []
    assert site.etcd.etcdctl("e1", "get", "--prefix", "--keys-only", "/").stdout.split() == [board.STATE + board.DONE]
    left = [path for path in site.nodes.rglob("*") if path.is_file() and not path.is_symlink()]
    assert [path for path in left if b"AGE-SECRET-KEY-1" in path.read_bytes() or "staging" in path.parts] == []
    snapshot = next(file.read() for member, file in archive.entries(made, [KEY]) if member.name.endswith(".db"))
    assert site.ca.key_pem.splitlines()[2] not in snapshot


def test_with_the_first_control_plane_dead_another_makes_it(site):
    site.set_patience(8)
    site.fire("cp2", "e1")
    (made,) = site.backups()
    found = archive.check(made, [KEY])
    assert (list(found["hosts"]), found["problems"]) == (
        ["cp2", "e1"],
        ["cp1 is not in it: it sent nothing within 8 s"],
    )


def test_a_maker_that_is_killed_is_replaced(site):
    first = site.start("cp1")
    notes = board.Board(site.settings("e1"))
    while board.CLAIM not in notes.state():
        assert first.poll() is None
    keeper = Path(f"/proc/{first.pid}/task/{first.pid}/children")
    while not (
        child := [
            pid for pid in keeper.read_text().split() if b"keep-alive" in Path(f"/proc/{pid}/cmdline").read_bytes()
        ]
    ):
        time.sleep(0.1)
    first.kill()
    os.kill(int(child[0]), 9)  # as systemd would
    site.fire(*HOSTS)
    assert [archive.check(path, [KEY])["problems"] for path in site.backups()] == [[]]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("e1/k8s/sprayguard/rotate_ca.json", "put off until rotate_ca.yml is finished on e1"),
        ("cp1/run/run-1", "put off while a playbook runs on cp1"),
    ],
)
def test_a_backup_waits_for_a_job(site, path, cause):
    mark = site.controller.write(f"nodes/{path}", "{}")
    site.set_patience(8)
    processes = [site.start(host) for host in ("cp1", "e1")]

    def is_put_off():
        assert cause in site.error("cp1")

    try:
        eventually(is_put_off, 40)
        assert (site.backups(), cause in site.upkeep("cp1")["error"]) == ([], True)
    finally:
        mark.unlink()
    processes.append(site.start("cp2"))
    assert ([process.wait(200) for process in processes], len(site.backups())) == ([0, 0, 0], 1)


def test_a_key_that_changes_during_the_snapshot_puts_it_off(site, monkeypatch):
    site.set_patience(0)
    settings, save = site.settings("cp1"), maker.snapshots.save
    ssl = Path(settings.layout.cert_dir)
    monkeypatch.setattr(maker.snapshots, "save", lambda *args: (pki.issue("new").save(ssl, "ca"), save(*args))[1])
    with pytest.raises(NodeError, match="a key changed on cp1"):
        period._make(settings, board.Board(settings))
    site.ca.save(ssl, "ca")
    assert (site.backups(), Path(settings.staging).exists()) == ([], False)


def test_a_disk_that_would_run_short_gets_no_snapshot(site, monkeypatch):
    site.set_patience(0)
    settings, usage = site.settings("cp1"), shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(total=50 << 30, free=5 << 30))
    with pytest.raises(NodeError, match=r"has 5120 MB free, and needs 51.. MB"):
        period._make(settings, board.Board(settings))
    assert (site.backups(), board.Board(settings).state()) == ([], {})


def test_only_one_host_gets_the_claim(site):
    one, other = (board.Board(site.settings(host)) for host in ("cp1", "cp2"))
    with one.claimed({"host": "cp1"}) as first, other.claimed({"host": "cp2"}) as second:
        assert (bool(first), second, other.state()[board.CLAIM]["host"]) == (True, "", "cp1")


def test_a_maker_whose_claim_ran_out_keeps_no_backup(site, monkeypatch):
    site.set_patience(0)
    settings, save, lose = site.settings("cp1"), maker.snapshots.save, ("e1", "del", board.STATE + board.CLAIM)
    monkeypatch.setattr(maker.snapshots, "save", lambda *args: (site.etcd.etcdctl(*lose), save(*args))[1])
    with pytest.raises(NodeError, match="its claim ran out"):
        period._make(settings, board.Board(settings))
    assert site.backups() == []


def test_a_backup_that_reads_back_otherwise_does_not_count(site, monkeypatch):
    site.set_patience(0)
    settings, blocks = site.settings("cp1"), sealing.OneTimeKey.blocks
    monkeypatch.setattr(sealing.OneTimeKey, "blocks", lambda *args: list(blocks(*args))[:-1])
    with pytest.raises(NodeError, match="did not read back"):
        period._make(settings, board.Board(settings))
    assert (site.backups(), board.Board(settings).state()) == ([], {})


@pytest.mark.parametrize(("largest", "words"), [(1 << 18, r"limit of 1 MB\. "), (1 << 20, "limit of 1 MB, compressed")])
def test_a_host_with_too_many_files_puts_none_into_etcd(site, monkeypatch, largest, words):
    monkeypatch.setattr(share, "LARGEST", largest)
    with pytest.raises(NodeError, match=words):
        share.take(site.settings("e1"))


def test_settings_of_another_release_are_refused(site, tmp_path):
    (tmp_path / "backup.json").write_text(json.dumps({**json.loads(site.stored("cp1").read_text()), "version": 2}))
    with pytest.raises(NodeError, match="another release"):
        Settings.load(str(tmp_path / "backup.json"))


def test_a_remote_that_was_down_is_caught_up_and_gives_the_latest(site):
    site.set_patience(0)
    site.far.rename(site.far.with_name("away"))
    site.far.write_text("in the way")
    for _ in range(2):
        site.new_period()
        site.fire("cp1")
        status = site.upkeep("cp1")
    site.far.unlink()
    site.far.with_name("away").rename(site.far)
    assert (status["waiting"], status["good"], "rclone" in status["upload_error"]) == (2, None, True)
    made, status = site.backups(), site.upkeep("cp1")
    assert (status["waiting"], status["upload_error"], status["good"]["id"] in made[-1].name) == (0, "", True)
    assert (site.backups(), {path.name for path in made} <= set(labels.present(str(site.far)))) == (made[1:], True)
    metrics = (site.nodes / "cp1/metrics/sprayguard.prom").read_text()
    assert f'last_good_timestamp_seconds{{cluster_name="cluster.local"}} {status["good"]["time"]}\n' in metrics
    assert re.search(r'certificate_expiry_timestamp_seconds{.*/ca.crt"} \d{10}\n', metrics)
    if (TOOLS / "promtool").exists():
        subprocess.run([TOOLS / "promtool", "check", "metrics"], input=metrics, text=True, check=True)
    listed = site.run("list_backups").output
    assert re.search(rf"{made[-1].name} +\d+ min +[\d.]+ MB +remote +incomplete", listed), listed
    run = site.run("restore", "--check", "-vvv", restore_from="latest")
    assert (f"Taking {made[-1].name} from backup_remote" in run.output, PASSWORD in run.output) == (True, False)
    assert "cp2 is not in the backup" in run.output


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"backup_schedule": "0 2 * * *"}, "no time to come in systemd's calendar"),
        ({"backup_schedule": "daily\nExecStart=x"}, "one line of text"),
        ({"backup_remote": "bucket/folder"}, "neither rclone's NAME:FOLDER"),
    ],
)
def test_bad_settings_leave_the_timers_as_they_are(site, variables, words):
    before = site.stored("cp1").read_text()
    run = site.run("backup", **variables, backup_dir=str(site.controller.folder / "other"))
    assert (run.code, words in run.output, site.stored("cp1").read_text()) == (2, True, before), run.output


def test_a_second_run_changes_nothing_and_unsetting_removes_all_but_the_backups(site):
    site.fire(*HOSTS)
    assert re.search(r"Install the backup timers.*\n(ok: .*\n){3}", site.run("backup").output)
    assert site.run("backup", "--check", backup_schedule="").code == 0
    assert site.stored("cp1").exists()
    assert site.run("backup", backup_schedule="").code == 0
    left = [path for name in ("root", "bin", "metrics") for path in site.nodes.glob(f"*/{name}/**/sprayguard*")]
    assert (left, len(site.backups())) == ([], 1)
    assert "disable --now sprayguard-backup.timer" in (site.controller.folder / "systemctl").read_text()


def test_a_period_is_due_by_the_note_of_the_last():
    order = Order("c", "daily", [], [], [], {})
    done = {"order": order.name, "time": 10_000, "next": 20_000}
    assert [period.is_due(done, order, now) for now in (1, 9_900, 19_999, 20_000)] == [True, False, False, True]
    assert [period.is_due(other, order, 15_000) for other in ({}, {**done, "order": "x"})] == [True, True]
    assert [period.next_time(text)[0] for text in ("02:00", "02:00 Europe/Berlin")] == [
        "02:00 UTC",
        "02:00 Europe/Berlin",
    ]
    with pytest.raises(NodeError, match="no time to come"):
        period.next_time("2001-01-01")


def test_a_release_gives_only_its_programs(tmp_path):
    (tmp_path / "age").write_text("program")
    with tarfile.open(tmp_path / "tar", "w:gz") as tar:
        for name in ("../../age", "age/LICENSE"):
            tar.add(tmp_path / "age", name)
    releases.install("age", CHECKSUM, f"{tmp_path}/tar", f"{tmp_path}/bin")
    assert sorted(os.listdir(tmp_path / "bin")) == ["age", "age.release"]
    assert [releases.is_installed("age", checksum, f"{tmp_path}/bin") for checksum in (CHECKSUM, "x")] == [True, False]
    for name, words in (("tar", "holds no program"), ("age", "neither a .zip")):
        with pytest.raises(NodeError, match=words):
            releases.install("rclone", CHECKSUM, f"{tmp_path}/{name}", f"{tmp_path}/bin")
