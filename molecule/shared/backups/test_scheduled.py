"""Scheduled backups to a real S3 server, in order, on a deployed cluster: `make e2e-backups`."""

import json
import re
import time

import pytest

from lab.settings import GATEWAY
from tests.support.cluster import eventually
from tests.support.s3 import BUCKET, S3Server

FOLDER, METRICS = "/var/lib/sprayguard", "/var/lib/prometheus/node-exporter/sprayguard.prom"


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3Server(tmp_path_factory.mktemp("s3"), GATEWAY) as server:
        yield server


@pytest.fixture(scope="module", autouse=True)
def scheduled(cluster, jobs, s3):
    jobs.seed(20)
    remote = {"backup_remote": f"vault:{BUCKET}/kept", "backup_remote_config": {"vault": s3.config()}}
    jobs.configure(backup_schedule="*:*:00", backup_keep=2, **remote)
    return jobs.succeed("backup", "-vvv")


def core(cluster):
    return list(dict.fromkeys(cluster.control_planes + cluster.etcd))


def uploaded(s3):
    return [name for name in s3.names("kept") if name.endswith("-scheduled.json")]


def next_backups(s3, count=1, seconds=240):
    """The labels of those that are made from now on."""
    now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())

    def arrived():
        new = [name for name in uploaded(s3) if name.split("-")[-2] > now]
        assert len(new) >= count
        return [json.loads(s3.rclone("cat", f"s3:{BUCKET}/kept/{name}")) for name in new]

    return eventually(arrived, seconds)


def rows(cluster, jobs):
    jobs.run("verify", "-e", '{"verify_skip": ["network"]}')
    found = (row for row in cluster.report("verify")["checks"] if row["check"] == "backup")
    return "\n".join("{host} {status} {detail}".format(**row) for row in found)


def test_each_period_has_one_whole_backup_and_the_password_is_nowhere(cluster, s3, scheduled):
    next_backups(s3)
    labels = next_backups(s3, 2)
    assert [label["problems"] for label in labels] == [[], []]
    assert labels[1]["next"] - labels[0]["next"] == 60
    assert s3.secret not in scheduled.output
    for name in core(cluster):
        host = cluster.host(name)
        assert s3.secret not in host.check_output("journalctl --no-pager --output=cat"), name
        assert host.run("grep -rlI AGE-SECRET-KEY /etc /run/sprayguard /root %s", FOLDER).stdout == ""
        assert "sprayguard_certificate_expiry_timestamp_seconds{" in host.file(METRICS).content_string


def test_the_latest_passes_a_drill_and_verify_knows(cluster, jobs):
    assert "warning no backup has been proven" in rows(cluster, jobs)
    run = jobs.succeed("restore_drill", "-e", "restore_from=latest")
    print(*re.findall(r"^(?:Taking|The drill|  ).*", run.output + jobs.succeed("list_backups").output, re.M), sep="\n")
    report = cluster.report("drill")
    assert (report["backup"]["reason"], report["warnings"]) == ("scheduled", [])
    assert report["secrets"] == len(cluster.secret_names())
    assert re.fullmatch(r"\S+ ok the last good backup.*\n\S+ ok the last drill passed.*", rows(cluster, jobs))
    cluster.host("cp2").check_output("systemctl start sprayguard-backup-upkeep")

    def is_in_the_metrics():
        assert "sprayguard_drill_last_passed" in cluster.host("cp2").file(METRICS).content_string

    eventually(is_in_the_metrics, 30)


def test_a_killed_backup_is_taken_again_and_leaves_nothing(jobs, s3):
    for place in ("Fetch a snapshot from", "Write the backup"):
        with jobs.running("backup", until=f"TASK .*{place}"):
            time.sleep(1)
    jobs.backup()
    for names in (s3.names("kept"), [path.name for path in (jobs.folder / "backups").iterdir()]):
        kept = [name for name in names if "-backup" in name]
        assert {name.rpartition("-backup")[2] for name in kept} == {".json", ".tar.age"}
    jobs.assert_nothing_left()


def test_the_latest_restores_every_secret_and_the_backups_go_on(cluster, jobs, s3):
    values, (label,) = cluster.secret_values(), next_backups(s3)
    cluster.kubectl("delete", "secret", *values)
    jobs.succeed("restore", "-e", f"restore_from={label['id']}", "-e", f"restore_confirm={label['id']}")
    jobs.assert_all_stored(exactly=values)
    assert next_backups(s3)[0]["problems"] == []


def test_a_maker_that_loses_power_is_replaced_and_leaves_no_snapshot(cluster, s3):
    """The others are held back, so that the first control plane makes the claim."""
    others = [name for name in core(cluster) if name != "cp1"]
    for name in others:
        cluster.host(name).check_output("systemctl stop 'sprayguard-backup*'")
    wait = f"until [ -d {FOLDER}/staging ]; do sleep 0.2; done; touch {FOLDER}/staging/main.db; sync"
    cluster.host("cp1").check_output("timeout 150 sh -c %s", wait)
    with cluster.powered_off("cp1"):
        for name in others:
            cluster.host(name).check_output("systemctl start sprayguard-backup.timer sprayguard-backup-upkeep.timer")
        assert next_backups(s3)[0]["problems"] == ["cp1 is not in it: it sent nothing within 60 s"]

    def is_whole_again():
        assert next_backups(s3)[-1]["problems"] == []

    eventually(is_whole_again, 200)
    assert cluster.host("cp1").run("find %s -name main.db -empty", FOLDER).stdout == ""


def test_a_full_disk_and_a_remote_that_is_down_are_caught_up(cluster, jobs, s3):
    def made():
        look = f"ls {FOLDER}/backups/*-scheduled.json 2>/dev/null; true"
        paths = [
            path for name in cluster.control_planes for path in cluster.host(name).run("sh -c %s", look).stdout.split()
        ]
        return {path.rpartition("/")[2] for path in paths}

    def a_new_one_waits():
        assert made() - before
        return made() - before

    for name in ("cp1", "cp2"):
        cluster.host(name).check_output("mount -t tmpfs -o size=100M small %s", FOLDER)
    before = set(uploaded(s3)) | made()
    with s3.stopped():
        waiting = eventually(a_new_one_waits, 300)

        def is_reported():
            assert re.search(r"cp3 warning \d wait for backup_remote", rows(cluster, jobs))

        eventually(is_reported, 200)
    for name in ("cp1", "cp2"):
        assert cluster.host(name).run("find %s -name '*.age'", FOLDER).stdout == ""
        cluster.host(name).check_output("umount --lazy %s", FOLDER)
    cluster.host("cp3").check_output("systemctl start sprayguard-backup-upkeep")

    def is_caught_up():
        assert made() <= set(uploaded(s3))
        assert set(uploaded(s3)) - before

    eventually(is_caught_up, 400)
    print(f"{len(waiting)} waited.")


def test_unsetting_the_schedule_removes_the_timers_and_the_password(cluster, jobs):
    jobs.configure(backup_schedule="", backup_remote="")
    jobs.succeed("backup")
    for name in core(cluster):
        host = cluster.host(name)
        assert host.run("systemctl list-units --all --plain --no-legend 'sprayguard-backup*'").stdout == ""
        assert [
            path for path in ("/etc/sprayguard", "/usr/local/bin/sprayguard", METRICS) if host.file(path).exists
        ] == []
