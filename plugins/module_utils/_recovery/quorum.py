"""Making one member of etcd a cluster of its own, and taking lost members out of one."""

from __future__ import annotations

import contextlib
import functools
import os
import time
from typing import Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import EtcdError
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EtcdMember
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist


def regain(member: EtcdMember, attempt: str, snapshot: str, timeout: int) -> bool:
    """From `snapshot`, or else from its own database, as one that restarts without a quorum never answers.

    The old data stays in place until the new is made, and comes back if etcd does not start on the new.
    Returns whether the revision could be moved on.
    """
    peer, source = member.peer(read(member.settings_file) or ""), snapshot or member.database
    if peer.wal_dir:
        raise NodeError(f"{member.name} has a folder of its own for its log. Follow etcd's manual to recover it")
    flags = {
        "name": peer.name,
        "initial-advertise-peer-urls": peer.url,
        "initial-cluster": f"{peer.name}={peer.url}",
        "initial-cluster-token": f"sprayguard-{attempt}",  # so that no lost member that returns is taken for a peer
        "skip-hash-check": str(not snapshot).lower(),
    }
    aside = f"before-recovery-{attempt}"
    member.stop()
    try:
        bump = snapshots.bump(snapshots.figures(member.layout.bin_dir, source)["revision"], time.time())
        with open(source, "rb") as file:
            is_bumped = member.prepare_restore(file, flags, bump)
        member.restore(aside)
    finally:
        member.start()
    try:
        persist(member.require_quorum, timeout)
    except EtcdError as error:
        member.stop()
        os.rename(member.data, f"{member.data_dir}/failed-recovery-{attempt}")
        with contextlib.suppress(FileNotFoundError):
            os.rename(f"{member.data_dir}/{aside}", member.data)
        member.start()
        raise NodeError(
            f"{member.name} did not start on the new data ({error}), so the old is back. See `{member.log_command}`"
        ) from None
    return is_bumped


def evict(member: EtcdMember, ids: Sequence[str]) -> None:
    """etcd refuses a change of members for some seconds after another."""

    def remove(lost: str) -> None:
        try:
            member.etcdctl().run("member", "remove", lost)
        except EtcdError as error:
            if "member not found" not in str(error):
                raise

    for lost in ids:
        persist(functools.partial(remove, lost), 30)
