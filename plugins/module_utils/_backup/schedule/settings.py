"""What the controller leaves on a host for its timers, and where they keep their files."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, ClassVar, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._backup.remote import DESTINATION, Remote
from ansible_collections.sprayguard.core.plugins.module_utils._backup.retention import Policy
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

VERSION = 1
BACKUP, UPKEEP = "sprayguard-backup", "sprayguard-backup-upkeep"  # the units
DRILL = "drill.json"  # in `folder`


@dataclass(frozen=True)
class Order:
    """The same on every host."""

    NO_TIME: ClassVar[str] = (
        "backup_schedule is {!r}, which is no time to come in systemd's calendar. Try it with `systemd-analyze "
        "calendar`. `daily` and `*-*-* 00/6:00` are two that work."
    )

    cluster_name: str
    calendar: str
    recipients: Sequence[str]
    hosts: Sequence[str]
    keep: Sequence[int]
    jobs: Mapping[str, str]  # the playbook for each record that an unfinished job leaves
    destination: str = ""  # its fingerprint
    patience: int = 60  # seconds for the other hosts' files

    @property
    def policy(self) -> Policy:
        return Policy(*self.keep)

    @property
    def name(self) -> str:
        """It changes with whatever makes the last backup unlike the next."""
        return fingerprint(json.dumps([self.calendar, sorted(self.recipients), sorted(self.hosts), self.destination]))


@dataclass(frozen=True)
class Settings:
    order: Order
    layout: NodeLayout
    metrics_dir: str
    roots: Sequence[str]
    skipped: Sequence[str]
    entry: Mapping[str, Any]  # for the manifest
    certificates: Sequence[str]
    environment: Mapping[str, str] = field(repr=False)  # rclone's; only a control plane has it

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Settings:
        return cls(**{**given, "order": Order(**given["order"]), "layout": NodeLayout(**given["layout"])})

    @classmethod
    def load(cls, path: str) -> Settings:
        found = records.load(path, VERSION, settings=dict)
        if not found or found["version"] != VERSION:
            raise NodeError(f"{path} is missing, or from another release. Run backup.yml.")
        return cls.of(found["settings"])

    @property
    def folder(self) -> str:
        return self.layout.backup_node_dir

    @property
    def bin_dir(self) -> str:
        return self.layout.own_bin_dir

    @property
    def backups(self) -> str:
        return f"{self.folder}/backups"

    @property
    def staging(self) -> str:
        return f"{self.folder}/staging"

    @property
    def remote(self) -> Remote | None:
        return Remote(f"{self.bin_dir}/rclone", self.environment) if DESTINATION in self.environment else None
