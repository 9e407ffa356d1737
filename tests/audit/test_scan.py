"""One host's scan on real files: what it finds, what it survives, and what it may remove."""

import gzip
import io
import os
import socket
import struct
import subprocess
import sys
import tarfile
import time

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._audit import processes, walk
from ansible_collections.sprayguard.core.plugins.module_utils._audit import scan as audit_scan
from ansible_collections.sprayguard.core.plugins.modules.tmp_audit_scan import OPTIONS

from tests.support import pki
from tests.support.audit import join_token, plant

IDENTITY = pki.issue("someone")
KEY = IDENTITY.key_pem
CLIENT_NAME = "tmpab_d1234"


@pytest.fixture
def temp(tmp_path, monkeypatch):
    monkeypatch.setattr(audit_scan.time, "sleep", lambda _: None)
    monkeypatch.delenv("SUDO_UID", raising=False)
    plant(tmp_path / "originals/admin.pem", KEY + IDENTITY.cert_pem)
    (tmp_path / "temp").mkdir()
    return tmp_path / "temp"


def scan(temp, **options):
    defaults = {name: spec.get("default") for name, spec in OPTIONS.items()}
    mine = {"host": "node", "paths": [str(temp)], "originals": [str(temp.parent / "originals")]}
    return audit_scan.Scan({**defaults, **mine, **options}).run()


def column(result, field):
    return {os.path.basename(finding["path"]): finding[field] for finding in result["findings"]}


def aged(path, seconds=7200):
    os.utime(path, (time.time() - seconds,) * 2)
    return path


def test_a_finding_describes_the_file(temp):
    aged(plant(temp / "a/key", KEY, 0o644))
    (finding,) = scan(temp)["findings"]
    assert (finding["host"], finding["path"], finding["mode"]) == ("node", f"{temp}/a/key", "0644")
    assert finding["owner"] == temp.owner()
    assert 7200 <= finding["age_seconds"] < 8000


def test_links_fifos_and_sockets_are_left_alone(temp, monkeypatch):
    (temp / CLIENT_NAME).symlink_to(temp.parent / "originals/admin.pem")
    (temp / "folder").symlink_to(temp.parent / "originals")
    os.mkfifo(temp / "fifo")
    monkeypatch.chdir(temp)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("socket")
        result = scan(temp, remove=True)
    assert (result["files"], result["findings"], result["errors"]) == (0, [], [])
    assert len(os.listdir(temp)) == 4


@pytest.mark.parametrize("name", ["file", "folder"])
@pytest.mark.parametrize("swap", ["link", "fifo", "nothing"])
def test_a_name_swapped_between_listing_and_opening(temp, monkeypatch, name, swap):
    victim, real_open = temp / name, os.open
    victim.touch() if name == "file" else victim.mkdir()

    def swapping_open(path, *args, **kwargs):
        if path == name:
            monkeypatch.setattr(os, "open", real_open)
            victim.rename(temp.parent / "moved")
            if swap == "link":
                victim.symlink_to(temp.parent / ("originals/admin.pem" if name == "file" else "originals"))
            elif swap == "fifo":
                os.mkfifo(victim)
        return real_open(path, *args, **kwargs)

    monkeypatch.setattr(os, "open", swapping_open)
    result = scan(temp)
    assert (temp.parent / "moved").exists()
    assert (result["files"], result["findings"], result["skipped"]) == (0, [], [])


@pytest.mark.parametrize("swap", ["folder", "content"])
def test_a_swap_between_reading_and_removing(temp, monkeypatch, swap):
    copy = plant(temp / "folder" / CLIENT_NAME, KEY)

    def swapping_snapshot():
        if swap == "folder":
            copy.parent.rename(temp.parent / "elsewhere")
            copy.parent.symlink_to(temp.parent / "elsewhere")
        else:
            copy.write_text("something new")
        return []

    monkeypatch.setattr(processes, "snapshot", swapping_snapshot)
    assert column(scan(temp, remove=True), "action") == {CLIENT_NAME: "reported"}
    assert copy.exists()


def test_what_the_limits_cut_off_is_reported(temp, monkeypatch):
    with plant(temp / "huge", KEY).open("ab") as file:
        file.truncate(1 << 36)
    plant(temp / "1/2/key", KEY)
    plant(temp / "1/2/3/too-deep", KEY)
    plant(temp / "bomb.gz", gzip.compress(bytes(1 << 20)))
    result = scan(temp, max_depth=2, max_size=100_000, paths=[str(temp), f"{temp}/absent"])
    assert set(column(result, "kind")) == {"huge", "key"}
    assert {(os.path.basename(item["path"]), item["reason"]) for item in result["skipped"]} == {
        ("huge", "size"),
        ("bomb.gz", "size"),
        ("3", "depth"),
        ("absent", "missing"),
    }
    monkeypatch.setattr(audit_scan, "MAX_FINDINGS", 1)
    assert scan(temp)["skipped_counts"]["too_many_findings"] == 2


def test_an_unreadable_file_is_reported(temp, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    plant(temp / "closed", KEY)
    monkeypatch.setattr(walk, "_open_file", refuse)
    assert scan(temp)["skipped"] == [{"path": f"{temp}/closed", "reason": "unreadable"}]


def test_a_path_that_cannot_be_searched_is_an_error(temp):
    (temp / "link").symlink_to(temp.parent / "originals")
    result = scan(temp, paths=[f"{temp}/link/"])
    assert result["findings"] == []
    assert result["errors"] == [f"{temp}/link could not be searched: it is a link; list its target instead"]


def test_paths_from_the_environment(temp, monkeypatch):
    monkeypatch.setenv("SOME_TEMP", str(temp))
    monkeypatch.delenv("SUDO_USER", raising=False)
    assert scan(temp, paths=["$SOME_TEMP", f"{temp}/", "$NOT_SET", "~$SUDO_USER/x"])["paths"] == [str(temp)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"paths": ["tmp"]}, "not absolute"),
        ({"max_size": 0}, "must be positive"),
        ({"allow": ["/tmp/x"]}, "must map names to text"),
        ({"allow": [{"path": "/x", "reason": " "}]}, "has no reason"),
        ({"allow": [{"host": "node", "reason": "r"}]}, "would allow any file"),
        ({"allow": [{"path": "/x", "hots": "node", "reason": "r"}]}, "has hots"),
    ],
)
def test_bad_settings_are_refused(temp, options, message):
    with pytest.raises(ValueError, match=message):
        scan(temp, **options)


def test_archives_are_searched_but_programs_and_downloads_are_not(temp):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.add(temp.parent / "originals")
    for folder in (temp, temp / "releases"):
        plant(folder / f"{folder.name}.tar", archive.getvalue())
        plant(folder / f"{folder.name}.tgz", gzip.compress(archive.getvalue()))
        plant(folder / "kubeadm", b"\x7fELF\0" + KEY + bytes(50_000))
    plant(temp / "releases/stray", KEY)
    result = scan(temp, download_dirs=[f"{temp}/releases"], max_size=20_000)
    assert set(column(result, "kind")) == {"temp.tar", "temp.tgz", "stray"}
    assert (result["opaque"], result["skipped"]) == (4, [])


def test_only_etcds_bolt_files_are_snapshots(temp):
    header = (bytes(16) + b"\xed\xda\x0c\xed" + struct.pack("<IIIQ", 2, 4096, 0, 2)).ljust(8192, b"\0")
    plant(temp / "containerd", header + b"v1 namespaces".ljust(4096, b"\0"))
    plant(temp / "etcd", header + b"alarmauthUsers".ljust(4096, b"\0"))
    plant(temp / "packed", gzip.compress((temp / "etcd").read_bytes()))
    assert column(scan(temp), "kind") == {"etcd": "etcd_snapshot", "packed": "etcd_snapshot"}


def test_kubesprays_leftovers_are_reported_and_left_to_the_scrub(temp):
    config, backup = temp.parent / "etc", "kubeadm-client.conf.123.2026-01-02@03:04:05~"
    for name in ("admin.conf", "super-admin.conf", "admin.conf.old", "ssl/ca.key", "ssl/apiserver.key.old"):
        plant(config / name, KEY)
    plant(config / backup, f"token: {join_token()}")
    plant(config / "kubeadm-config.yaml", "kind: InitConfiguration", 0o640)
    plant(config / "ssl/sa.key", KEY, 0o640)
    plant(config / "addons/my-copy", KEY, 0o644)
    plant(config / "ssl/ca.crt", IDENTITY.cert_pem, 0o644)
    result = scan(temp, config_dir=str(config), cert_dir=f"{config}/ssl", remove=True)
    assert column(result, "kind") == {
        backup: "join_file",
        "kubeadm-config.yaml": "loose_mode",
        "sa.key": "loose_mode",
        "my-copy": "loose_mode",
        "super-admin.conf": "super_admin",
        "admin.conf.old": "rollback_copy",
        "apiserver.key.old": "rollback_copy",
    }
    assert set(column(result, "action").values()) == {"reported"}


def test_disposable_copies_are_removed_and_only_when_asked(temp):
    original = (temp.parent / "originals/admin.pem").read_bytes()
    files = [plant(temp / CLIENT_NAME, KEY), plant(temp / "tmp00000000", IDENTITY.cert_pem)]
    files.append(aged(plant(temp / "ansible-tmp-1.2-3-4/.source", original)))
    assert set(column(scan(temp), "action").values()) == {"reported"}
    assert all(file.exists() for file in files)
    assert set(column(scan(temp, remove=True), "action").values()) == {"removed"}
    assert not any(file.exists() for file in files)
    assert scan(temp, remove=True)["findings"] == []


def test_what_is_not_provably_disposable_stays(temp):
    original, sole = (temp.parent / "originals/admin.pem").read_bytes(), pki.issue("sole").key_pem
    os.link(plant(temp / "tmphardlink", KEY), temp.parent / "other-name")
    reasons = {
        aged(plant(temp / "backup.pem", original)): "someone may want it",
        plant(temp / "tmpsole0001", sole): "last copy",
        plant(temp / "tmpsole0002", sole): "last copy",
        plant(temp / "tmptwo_keys", KEY + sole): "last copy",
        aged(plant(temp / "tmpwithnote", KEY + b"and a note")): "last copy",
        plant(temp / "ansible-tmp-1/.source", original): "under an hour old",
        temp / "tmphardlink": "hard links",
        plant(temp / "tmpallowed1", KEY): "a fixture",
    }
    allow = [{"path": "*/tmpallowed?", "reason": "a fixture"}, {"path": "*", "host": "other", "reason": "no"}]
    found = column(scan(temp, remove=True, allow=allow), "reason")
    for path, reason in reasons.items():
        assert reason in found[path.name]
        assert path.exists()


def test_another_users_file_stays(temp, monkeypatch):
    copy = plant(temp / CLIENT_NAME, KEY)
    monkeypatch.setattr(os, "geteuid", lambda: copy.stat().st_uid + 1)
    assert column(scan(temp, remove=True), "reason") == {CLIENT_NAME: "it is another user's file"}
    monkeypatch.setenv("SUDO_UID", str(copy.stat().st_uid))
    assert column(scan(temp, remove=True), "action") == {CLIENT_NAME: "removed"}


@pytest.mark.parametrize(
    "use",
    ["file = open(path)", "import yaml, time; time.sleep(0.05); os.utime(path)"],
    ids=["open", "closed, in an interpreter that may hold the client"],
)
def test_a_file_in_use_stays_until_its_process_ends(temp, use):
    plant(temp / CLIENT_NAME, KEY)
    script = f"import os; path = input(); {use}; print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", script], env={"TMPDIR": str(temp)}, **pipes) as process:
        print(temp / CLIENT_NAME, file=process.stdin)
        process.stdout.readline()
        reasons = column(scan(temp, remove=True), "reason")
        process.communicate("\n")
    assert reasons == {CLIENT_NAME: f"it may be in use by process {process.pid}"}
    assert column(scan(temp, remove=True), "action") == {CLIENT_NAME: "removed"}
