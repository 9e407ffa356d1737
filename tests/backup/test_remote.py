"""backup_remote with the real rclone, against real S3 and SFTP servers and a folder; and what retention keeps."""

import os
import random
import time

import pytest
from ansible.parsing.dataloader import DataLoader
from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels, manifest, remote, retention
from ansible_collections.sprayguard.core.plugins.module_utils._backup.remote import Remote
from ansible_collections.sprayguard.core.plugins.module_utils._backup.retention import Policy
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import sha256
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import destination, shelf
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

from tests.support import sftp
from tests.support.paths import TOOLS
from tests.support.s3 import BUCKET, S3Server

HOUR, DAY, START = 3600, 86400, 1_790_000_000


def label_at(moment, **changes):
    label = {"id": time.strftime(manifest.STAMP, time.gmtime(moment)), "reason": "scheduled", "cluster_name": "c"}
    return {**label, "identity": {}, "kube_versions": [], "problems": [], **changes}


def backup(folder, moment, size=3000, **changes):
    label = label_at(moment, **changes)
    path = folder / manifest.file_name(label)
    path.write_bytes(os.urandom(size))
    labels.write(str(path), label)
    return str(path), label


def remote_of(name, config=""):
    variables = Scope(DataLoader(), {"backup_remote": name, "backup_remote_config": config})
    return Remote(str(TOOLS / "rclone"), destination.environment(variables))


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3")) as server:
        yield server


def test_credentials_that_cannot_delete_upload_and_lose_nothing(s3, tmp_path, monkeypatch):
    commands, call = [], remote.call
    monkeypatch.setattr(
        remote, "call", lambda command, *args, **more: commands.append(command) or call(command, *args, **more)
    )
    writer, admin = (remote_of(f"my-s3:{BUCKET}/{name}", {"my-s3": s3.config()}) for name in ("kept", "free"))
    assert writer.backups(tmp_path) == {}
    made = [backup(tmp_path, START + hour * HOUR) for hour in range(3)]
    for path, _ in made:
        writer.upload(path)
        admin.upload(path)
    with pytest.raises(NodeError, match="AccessDenied"):
        writer.prune(made[-1][1], Policy(1), tmp_path)
    assert len(s3.names("kept")) == 6
    assert len(admin.prune(made[-1][1], Policy(2), tmp_path)) == 1
    assert sorted(admin.backups(tmp_path)) == [os.path.basename(path) for path, _ in made[1:]]
    assert (len(commands) > 20, s3.secret in str(commands)) == (True, False)


@pytest.mark.parametrize(("login", "newline"), [("password", "\n"), ("key", "\n"), ("key", "\r\n"), ("key", "\\n")])
def test_sftp_takes_and_returns_backups_and_refuses_another_host(tmp_path, login, newline):
    with sftp.serving(tmp_path) as (settings, logins):
        settings |= {name: text.replace("\n", newline) for name, text in logins[login].items()}
        far = remote_of("far:new/folder", {"far": settings})
        assert far.backups(tmp_path) == {}
        (old, _), (new, label) = (backup(tmp_path, START + hour * HOUR) for hour in range(2))
        far.upload(old)
        far.upload(new)
        assert far.prune(label, Policy(1), tmp_path) == [os.path.basename(old)]
        far.download(os.path.basename(new), f"{tmp_path}/back")
        assert sha256(tmp_path / "back") == labels.read(new)["sha256"]
        (tmp_path / "known").write_text(f"[127.0.0.1]:{settings['port']} {sftp.key_pair()[1]}\n")
        with pytest.raises(NodeError, match="key mismatch"):
            far.upload(old)
    assert len(os.listdir(tmp_path / "served/new/folder")) == 2


def test_no_error_quotes_a_password(s3, tmp_path):
    given = f":s3,endpoint='{s3.config()['endpoint']}',access_key_id=hunter1,secret_access_key=hunter2"
    for name in (f"{given}:{BUCKET}", f"{given},chunk_size=hunter3:{BUCKET}", given, f"{given},'x:{BUCKET}"):
        with pytest.raises(NodeError) as error:
            remote_of(name).upload(backup(tmp_path, START)[0])
        assert "hunter" not in str(error.value)
    for config in ("secret_access_key = hunter2", "[a]\nhunter2", ["hunter2"], {"b": {"pass": "hunter2"}}):
        with pytest.raises(RefusalError, match="backup_remote_config") as error:
            remote_of("a:x", config)
        assert "hunter" not in str(error.value)


def test_an_rclone_conf_as_people_save_it(s3):
    lines = ["\ufeff# mine", "[Far Away]", *(f"{key} = {value}" for key, value in s3.config().items())]
    assert "ready" in remote_of(f" Far Away:{BUCKET}\n", "\r\n".join(lines)).sizes()


def test_only_a_whole_upload_counts(tmp_path):
    far, (path, label) = tmp_path / "far", backup(tmp_path, START)
    with pytest.raises(NodeError, match=r"does not exist\. Mount it"):
        remote_of(str(far)).upload(path)
    far.mkdir()
    with open(path, "r+b") as file:
        file.write(b"rot")
    with pytest.raises(NodeError, match="came back other than it was made"):
        remote_of(str(far)).upload(path)
    assert remote_of(str(far)).backups(tmp_path) == {}
    labels.write(path, label)
    remote_of(str(far)).upload(path)
    found = shelf.Shelf(tmp_path / "none", remote_of(str(far)))
    (stored,) = found.backups()
    (far / stored.name).write_bytes(bytes(3000))
    with pytest.raises(RefusalError, match="fails its label's checksum"):
        found.fetch(stored)
    os.truncate(far / stored.name, 5)
    assert found.backups() == []


def test_latest_is_this_clusters_and_an_unknown_remote_is_not_passed_over(tmp_path):
    (_, old), (_, new) = backup(tmp_path, START), backup(tmp_path, START + 1, reason="backup")
    other = os.path.basename(backup(tmp_path, START + 2, cluster_name="other")[0])
    found = shelf.Shelf(tmp_path, None).backups()
    chosen = [shelf.choose(found, wanted, "c").label["id"] for wanted in ("Latest", old["id"].lower())]
    assert (chosen, shelf.choose(found, other, "c").name) == ([new["id"], old["id"]], other)
    with pytest.raises(RefusalError, match="no backup of third"):
        shelf.choose(found, "latest", "third")
    with pytest.raises(RefusalError, match="backup_remote cannot be listed"):
        shelf.Shelf(tmp_path, remote_of(f"{tmp_path}/gone")).backups()


@pytest.mark.parametrize("seed", range(10))
def test_retention_keeps_days_weeks_and_the_last_good_backup(seed):
    rng, now, kept, every = random.Random(seed), START, {}, []
    policy = Policy(rng.randint(1, 3), rng.randint(0, 4), rng.randint(0, 3))
    foreign = {"by hand": label_at(1, reason="backup"), "other": label_at(2, cluster_name="other")}
    for _ in range(150):
        now += rng.choice([HOUR, 5 * HOUR, DAY, 3 * DAY])
        new = label_at(now, problems=["x"] * (rng.random() < 0.4))
        kept[new["id"]] = new
        every.append(new)
        for name in retention.expired(kept | foreign, new, policy):
            del kept[name]
        good = [label for label in every if not label["problems"]]
        assert all(label["id"] in kept for label in every[-policy.newest :] + good[-1:])
        for count, form in ((policy.daily, "%F"), (policy.weekly, "%G-%V")):
            then, still = (
                sorted({time.strftime(form, time.gmtime(manifest.made_at(label))) for label in some}, reverse=True)
                for some in (every, kept.values())
            )
            assert still[:count] == then[:count]
        assert len(kept) <= sum(policy) + 1
    assert retention.expired(kept, new, Policy(0, 1, 1)) == []
