import hashlib
import io
import os
import random
import subprocess
import tarfile
import tracemalloc

import pyrage
import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files, labels, spool
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, archive, tar_stream
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.folder import damaged_labels, expired
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

KEY, SECRET = pyrage.x25519.Identity.generate(), os.urandom(16).hex()
MANIFEST = {"hosts": {"cp1": {"roots": ["/etc/kubernetes"]}}}
SNAPSHOT = "etcd/snapshot.db"


def snapshot(size=200_000):
    data = os.urandom(size)
    return data + hashlib.sha256(data).digest()


def stamp(second):
    return f"20260101T0000{second:02}Z"


def tar_of(members):
    """Text stands for a link's target."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
            else:
                member.size = len(content)
            tar.addfile(member, io.BytesIO(content) if member.size else None)
    return buffer.getvalue()


def spool_of(folder, members):
    with (
        tarfile.open(fileobj=io.BytesIO(tar_of(members))) as tar,
        spool.Spool(f"{folder}/spool", SECRET).writing() as part,
    ):
        for member in tar:
            spool.copy(tar, member, part)
    return folder / "spool"


@pytest.fixture
def backup(tmp_path):
    members = {SNAPSHOT: snapshot(), "hosts/cp1/etc/kubernetes/ca.key": b"precious"}
    archive.write(tmp_path / "b.tar.age", MANIFEST, [spool_of(tmp_path, members)], SECRET, [KEY.to_public()])
    return tmp_path / "b.tar.age"


def test_no_file_holds_plain_text_and_only_the_key_opens_it(backup):
    assert [(b"precious" in path.read_bytes(), path.stat().st_mode & 0o777) for path in backup.parent.iterdir()] == [
        (False, 0o600)
    ] * 2
    assert archive.check(backup, [KEY]) == {"version": 1, **MANIFEST}
    with pytest.raises(RefusalError, match="encrypted to another key"):
        archive.check(backup, [age.new_identity()])


def test_any_cut_or_changed_byte_is_noticed(backup):
    rng, whole = random.Random(1), backup.read_bytes()
    for place in [0, 30, len(whole) - 16, len(whole) - 1, *(rng.randrange(len(whole)) for _ in range(30))]:
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]):
            backup.write_bytes(damaged)
            with pytest.raises(RefusalError, match=r"truncated or damaged|not an age file|another key"):
                archive.check(backup, [KEY])


V1 = {"manifest.json": b'{"version": 1, "hosts": {"cp1": {"roots": ["/etc/k"]}}}', SNAPSHOT: snapshot(9)}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"a letter", "not a backup"),
        (tar_of({"photo.jpg": b"x"}), "not a backup"),
        (tar_of({"manifest.json": b'{"version": 3}'}), "later Sprayguard"),
        (tar_of({**V1, "manifest.json": b'{"version": 2, "hosts": {}, "events": {}}'}), "is missing"),
        (tar_of({**V1, SNAPSHOT: os.urandom(99)}), "fails its checksum"),
        (tar_of({**V1, "hosts/cp1/etc/shadow": b"x"}), "no backup would"),
        (tar_of({**V1, "hosts/cp1/etc/k/../shadow": b"x"}), "no backup would"),
        (tar_of({**V1, "hosts/cp1/etc/k/up": "/etc", "hosts/cp1/etc/k/up/shadow": b"x"}), "no backup would"),
    ],
    ids=["text", "other tar", "later", "no events", "bad snapshot", "outside", "dots", "through a link"],
)
def test_a_file_that_opens_but_is_no_backup_is_refused(tmp_path, content, words):
    (tmp_path / "file").write_bytes(pyrage.encrypt(content, [KEY.to_public()]))
    with pytest.raises(RefusalError, match=words):
        archive.check(tmp_path / "file", [KEY])


def test_a_backup_that_does_not_read_back_gets_no_name(tmp_path):
    part = spool_of(tmp_path, {SNAPSHOT: snapshot()[:-1]})
    with pytest.raises(RefusalError, match="fails its checksum"):
        archive.write(tmp_path / "b.tar.age", MANIFEST, [part], SECRET, [KEY.to_public()])
    assert list(tmp_path.iterdir()) == [part]


def test_a_large_snapshot_is_never_in_memory(tmp_path):
    part = spool_of(tmp_path, {SNAPSHOT: snapshot(64 << 20)})
    tracemalloc.start()
    archive.write(tmp_path / "b.tar.age", MANIFEST, [part], SECRET, [KEY.to_public()])
    archive.extract(tmp_path / "b.tar.age", [KEY], [SNAPSHOT], tmp_path / "out", SECRET)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 << 20 < 64 << 20 < (tmp_path / "out").stat().st_size


def test_keys_as_people_save_them(tmp_path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "ssh"], check=True)
    pairs = [(f"{KEY}\n", f"{KEY.to_public()}\n"), ((tmp_path / "ssh").read_text(), (tmp_path / "ssh.pub").read_text())]
    for private, public in pairs:
        private, public = ("\ufeff" + f"# mine\n{text}".replace("\n", "\r\n") for text in (private, public))
        (tmp_path / "key").write_bytes(private.encode())
        assert pyrage.decrypt(pyrage.encrypt(b"x", age.recipients([public])), age.identities(tmp_path / "key")) == b"x"
        with pytest.raises(RefusalError, match="holds a private key"):
            age.recipients(private)
    with pytest.raises(RefusalError, match="Key 2 of backup_recipients"):
        age.recipients([str(KEY.to_public()), str(KEY.to_public())[:-1]])


def test_a_hosts_files_come_back_as_they_were_and_the_later_ones_are_kept_aside(tmp_path):
    root, aside = tmp_path / "etc", tmp_path / "aside"
    (root / "ssl").mkdir(parents=True)
    (root / "ssl/ca.key").write_text("then")
    (root / "ssl/ca.key").chmod(0o640)
    (root / "pki").symlink_to("ssl")
    (root / "x.old").write_text("skipped")
    with spool.Spool(f"{tmp_path}/spool", SECRET).writing() as tar:
        host_files.pack(tar, "cp1", [str(root)], ["*.old"])
    (root / "ssl/ca.key").write_text("now")
    (root / "later").write_text("later")
    for _ in ("killed", "again"):
        host_files.set_aside([str(root)], ["*.old"], str(aside))
        with spool.Spool(f"{tmp_path}/spool", SECRET).reading() as tar:
            host_files.unpack(tar)
    assert sorted(os.listdir(root)) == ["pki", "ssl", "x.old"]
    assert ((root / "pki/ca.key").read_text(), (root / "pki/ca.key").stat().st_mode & 0o777) == ("then", 0o640)
    assert [(aside / root.relative_to("/") / name).read_text() for name in ("ssl/ca.key", "later")] == ["now", "later"]


@pytest.mark.parametrize("seed", range(10))
def test_retention_keeps_the_last_good_backup_and_all_that_is_not_its_own(tmp_path, seed):
    rng, made = random.Random(seed), {}
    keep = rng.randint(1, 3)
    for number in range(25):
        label = {"id": stamp(number), "reason": rng.choice(["backup", "rotation"]), "cluster_name": "c"}
        label |= {"identity": {"ca": rng.choice("ab")}, "kube_versions": [], "problems": ["x"] * rng.randint(0, 1)}
        path = tmp_path / f"{number:03}.tar.age"
        gone = expired(tmp_path, label, keep)
        assert expired(tmp_path, label, 0) == []
        path.write_text(str(number))
        labels.write(str(path), label)
        series = made.setdefault((label["reason"], label["identity"]["ca"]), [])
        series.append((path, label["problems"]))
        assert set(gone) <= {path for path, _ in series}
        for old in gone:
            old.unlink()
        assert all(path.exists() for path in [path for path, problems in series if not problems][-1:])
        assert min(keep, len(series)) <= sum(path.exists() for path, _ in series) <= keep + 1


def test_a_damaged_backup_neither_counts_nor_goes(tmp_path):
    label = {"reason": "backup", "cluster_name": "c", "identity": {}, "kube_versions": [], "problems": []}
    for name in "123":
        (tmp_path / f"{name}.tar.age").write_text(name)
        labels.write(f"{tmp_path}/{name}.tar.age", {**label, "id": stamp(int(name))})
    (tmp_path / "3.tar.age").write_text("")
    assert expired(tmp_path, {**label, "id": stamp(4)}, 2) == [tmp_path / "1.tar.age"]


def header(name, size, kind=tarfile.REGTYPE):
    member = tarfile.TarInfo(name)
    member.size, member.type = size, kind
    return member.tobuf()


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (header("manifest.json", 1 << 30), "manifest is over the limit"),
        (header("pax", 1 << 30, tarfile.XHDTYPE), "header is over the limit"),
        (header("long", 1 << 30, tarfile.GNUTYPE_LONGNAME), "header is over the limit"),
        (header("manifest.json", 100_000) + b"[" * 100_000, "not a backup"),
        (header("pax", 0, tarfile.XHDTYPE) * 1500, "not a backup"),
    ],
    ids=["manifest", "pax header", "long name", "nested", "chained"],
)
def test_an_oversized_part_is_refused_before_it_is_read(tmp_path, start, words):
    (tmp_path / "file").write_bytes(pyrage.encrypt(start + b"1" * (32 << 20), [KEY.to_public()]))
    tracemalloc.start()
    with pytest.raises(RefusalError, match=words):
        archive.check(tmp_path / "file", [KEY])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 << 20


@pytest.mark.parametrize(("size", "words"), [(1 << 30, "header has no end"), (65 << 30, "the limit is 64")])
def test_a_huge_file_is_not_read(tmp_path, size, words):
    (tmp_path / "file").write_bytes(age.MAGIC)
    os.truncate(tmp_path / "file", size)
    with pytest.raises(RefusalError, match=words):
        archive.check(tmp_path / "file", [KEY])


def test_too_many_entries_are_refused(backup, monkeypatch):
    monkeypatch.setattr(tar_stream, "ALL_HEADERS", 1024)
    with pytest.raises(RefusalError, match="list of files is over the limit"):
        archive.check(backup, [KEY])


def test_a_damaged_label_is_named_and_its_backup_stays(tmp_path):
    label = {
        "id": stamp(1),
        "reason": "backup",
        "cluster_name": "c",
        "identity": {},
        "kube_versions": [],
        "problems": [],
    }
    path = tmp_path / "1.tar.age"
    path.write_text("1")
    labels.write(str(path), label)
    assert list(damaged_labels(tmp_path)) == []
    os.truncate(labels.beside(str(path)), 8 << 30)
    assert ["1.json is damaged (it is over the limit" in text for text in damaged_labels(tmp_path)] == [True]
    assert expired(tmp_path, {**label, "id": stamp(2)}, 1) == []
