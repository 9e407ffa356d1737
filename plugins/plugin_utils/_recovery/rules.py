"""Predicts the path that Kubespray's etcd recovery will take, and whether it can finish it."""

from __future__ import annotations

from pathlib import Path

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def has_quorum(host: str, stdout: str, stderr: str) -> bool:
    """Read `etcdctl endpoint health` exactly as Kubespray does, since its reading picks the path."""
    if "is healthy" not in stdout + stderr and "is unhealthy" not in stdout + stderr:
        raise RefusalError(
            f"{host}: etcdctl reported on no member ({stderr.strip()[-300:] or 'no message'}). Kubespray would "
            "take that for a quorum and delete the data of broken_etcd. Put a surviving member first in the "
            "group etcd, and check etcdctl and its certificates there."
        )
    healthy = sum("is healthy" in line for line in stdout.splitlines())
    return healthy >= sum("is unhealthy" in line for line in stderr.splitlines())


def check_restore_command(host: str, data_dir: str, help_text: str) -> None:
    """Where the command is gone, etcdctl prints the help of `snapshot` and still exits with 0."""
    if "--data-dir" not in help_text:
        raise RefusalError(
            f"{host}: etcd has lost its quorum. Kubespray would delete {data_dir} and then run `etcdctl snapshot "
            "restore`, which this etcdctl lacks (etcd 3.6 removed it). Copy that folder to a safe place, restore "
            "with `etcdutl snapshot restore` by hand, and run this again once etcd has a quorum."
        )


def check_snapshot(path: Path) -> None:
    with path.open("rb") as file:
        is_whole = snapshots.is_whole(file, path.stat().st_size)
    if not is_whole:
        raise RefusalError(
            f"etcd_snapshot {path} is truncated, damaged or not made by `etcdctl snapshot save`: its checksum is "
            "wrong. Kubespray would delete etcd's data and then fail to restore it. Name another snapshot."
        )
