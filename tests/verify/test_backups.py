"""The check `backup`."""

import json

import pytest
from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify import backups
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import Backups, Observed, ObservedHost

NOW, HOUR, DAY = 1_800_000_000, 3600, 86400


def state(age=HOUR, due=HOUR, problems=(), **changes):
    good = {"id": "ID", "time": NOW - age, "problems": list(problems)}
    return {"order": "a", "since": NOW - 99 * DAY, "good": good, "next": NOW + due, "drill": NOW - DAY, **changes}


def judged(*states, **known):
    hosts = [
        ObservedHost(f"cp{at}", "", is_control_plane=True, seen={"joined": True, "backup": found})
        for at, found in enumerate(states)
    ]
    rows = backups.backup(Observed(hosts, NOW, backups=Backups(**{"is_scheduled": True, "is_strict": True, **known})))
    return "\n".join(f"{row.host} {row.status} {row.detail}" for row in rows)


def test_the_newest_backup_of_any_control_plane_counts():
    assert judged(state(9 * DAY, -8 * DAY, ["x"]), state(), state(good=None, drill=None)) == (
        "(cluster) ok the last good backup, ID, is 60 min old\n(cluster) ok the last drill passed 24 hours ago"
    )


@pytest.mark.parametrize(
    ("states", "known", "words"),
    [
        (
            [state(3 * DAY, -2 * DAY, error="full")],
            {},
            "failed the last good backup, ID, is 3 days old, and the next is 2 days late; cp0: full",
        ),
        ([state(3 * DAY, -2 * DAY)], {"is_strict": False}, "warning the last good backup"),
        ([state(good=None)], {}, "failed the schedule has given no good backup in 99 days"),
        ([state(good=None, since=NOW - 60)], {}, "skipped the schedule is 1 min old"),
        ([state(problems=["cp1 is not in it"])], {}, "and incomplete: cp1 is not in it"),
        ([state(waiting=2, upload_error="403")], {}, "cp0 warning 2 wait for backup_remote: 403"),
        ([state(), None], {}, "cp1 failed it has no backup timer"),
        ([None], {}, "unknown no host reports a backup"),
        ([state(), state(order="b")], {}, "warning the control planes have different schedules"),
        ([state()], {"is_scheduled": False}, "cp0 warning it has a timer"),
        ([None], {"is_scheduled": False}, "skipped there is no backup yet"),
        ([None], {"is_scheduled": False, "newest": NOW - DAY}, "ok the newest backup in backup_dir is 24 hours old"),
        ([None], {"is_scheduled": False, "newest": NOW - 8 * DAY}, "warning the newest backup"),
        ([state(drill=None)], {}, "warning no backup has been proven"),
        ([state(drill=NOW - 36 * DAY)], {}, "warning the last drill passed 36 days ago"),
        ([state()], {"drill": NOW - 60, "drill_failed": True}, "warning the last drill failed"),
        ([state()], {"drill": NOW - 9 * DAY, "drill_failed": True}, "ok the last drill passed"),
    ],
)
def test_what_needs_attention_is_named(states, known, words):
    assert words in judged(*states, **known)


def test_the_controllers_files(tmp_path):
    label = {"reason": "backup", "identity": {}, "kube_versions": [], "problems": []}
    for name, second in (("ours", 1), ("other", 2), ("gone", 3)):
        (tmp_path / f"{name}.tar.age").touch()
        labels.write(
            f"{tmp_path}/{name}.tar.age",
            {**label, "id": f"19700101T00000{second}Z", "cluster_name": name.replace("gone", "ours")},
        )
    (tmp_path / "gone.tar.age").unlink()
    report = tmp_path / "drill.json"
    report.write_text(json.dumps({"version": 1, "time": "1970-01-01T00:01:00+00:00", "result": "failed"}))
    assert backups.on_controller(str(tmp_path), str(report), "ours") == {"newest": 1, "drill": 60, "drill_failed": True}
    report.write_text("{")
    assert backups.on_controller(str(tmp_path), str(report), "none") == {}
