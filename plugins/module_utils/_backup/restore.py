"""The steps of a restore on one host. Every host ends a step before any begins the next, and each can be repeated."""

from __future__ import annotations

import functools
import glob
import os
import shutil
import time
from dataclasses import dataclass, field
from typing import Mapping, NamedTuple, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files, restore_record
from ansible_collections.sprayguard.core.plugins.module_utils._backup.spool import Spool
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube.manifests import mounting
from ansible_collections.sprayguard.core.plugins.module_utils._layout import (
    API_SERVER,
    CONTROL_PLANE,
    KUBELET,
    NodeLayout,
)
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import STEADY_SECONDS, Components


class Seat(NamedTuple):
    """A member's place in its restored cluster."""

    name: str
    peer_url: str
    cluster: str  # every member's name and URL
    bump: int


@dataclass
class Restore:
    layout: NodeLayout
    backup: str
    attempt: str
    roots: Sequence[str]
    skipped: Sequence[str]
    seats: Mapping[str, Seat]  # for each etcd of which the backup has a snapshot
    spool: Spool
    timeout: int
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.host, self.members = Host(self.layout), kinds.members(self.layout)
        self.aside = f"before-restore-{self.attempt}"

    def prepare(self) -> None:
        members = {host_files.SNAPSHOTS[member.cluster]: member for member in self.members}
        with self.spool.reading() as tar:
            for entry in tar:
                member, snapshot = members[entry.name], tar.extractfile(entry)
                seat = self.seats[member.cluster]
                flags = {
                    "name": seat.name,
                    "initial-advertise-peer-urls": seat.peer_url,
                    "initial-cluster": seat.cluster,
                    # A new one, so that no member with other data is taken for a peer.
                    "initial-cluster-token": f"sprayguard-{self.attempt}",
                }
                if snapshot and not member.prepare_restore(snapshot, flags, seat.bump):
                    self.warnings.append(
                        "This etcd cannot move its revision on. Restart every pod that watches the API."
                    )

    def stop(self) -> None:
        """The kubelet's other pods keep running."""
        restore_record.write(self.layout, self.backup, self.attempt, restore_record.STOPPED)
        if self.layout.is_control_plane:
            self.host.stop_unit(KUBELET)
            kubeconfigs = glob.glob(f"{glob.escape(self.layout.config_dir)}/*.conf")
            for name in (*CONTROL_PLANE, *mounting(self.layout.manifest_dir, kubeconfigs)):
                self.host.stop_pod(name)
        for member in self.members:
            member.stop()

    def place(self) -> None:
        """It ends a rotation of a CA or the token key, also on a member of etcd whose backup has no such folder."""
        state = glob.escape(self.layout.state_dir)
        roots = [*self.roots, self.layout.kit_dir, *glob.glob(f"{state}/*rotate_*.json")]
        host_files.set_aside(roots, [*self.skipped, self.layout.lineage], f"{self.layout.state_dir}/{self.aside}")
        with self.spool.reading() as tar:
            host_files.unpack(tar)
        if shutil.which("restorecon"):
            run("restorecon", "-R", "-i", *self.roots)
        for member in self.members:
            if member.cluster in self.seats:
                member.restore(self.aside)
        os.sync()

    def start(self) -> None:
        restore_record.write(self.layout, self.backup, self.attempt, restore_record.STARTED)
        for member in self.members:
            member.start()
        # Of new machines, only the first has a kubelet by now. The others join later.
        if self.layout.is_control_plane and os.path.exists(self.layout.manifest()):
            self.host.start_unit(KUBELET)

    def wait(self) -> None:
        deadline = time.monotonic() + self.timeout
        for member in self.members:
            persist(member.require_quorum, deadline - time.monotonic())
        if not self.layout.is_control_plane:
            return
        components = Components.of(self.layout)
        try:
            check = functools.partial(components.require_up, CONTROL_PLANE, 0)
            persist(check, deadline - time.monotonic(), STEADY_SECONDS)
        except NodeError as error:
            raise NodeError(f"{error}. {components.last_words(API_SERVER) or components.last_words(KUBELET)}") from None

    def finish(self) -> None:
        put(self.layout.record(restore_record.NAME), None)
