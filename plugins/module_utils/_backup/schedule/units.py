"""The timers and their files on a host."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import sys
from dataclasses import asdict

from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule import metrics, period, service
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import (
    BACKUP,
    UPKEEP,
    VERSION,
    Settings,
)
from ansible_collections.sprayguard.core.plugins.module_utils._host import records, timers
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import call, run
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout

TIMERS = f"{BACKUP}.timer", f"{UPKEEP}.timer"
_TITLES = {BACKUP: "Back up the cluster", UPKEEP: "Upload the cluster's backups, and write their metrics"}
_SERVICE = """\
[Unit]
Description={title}
After=network-online.target

[Service]
ExecStart={start}
Nice=10
IOSchedulingPriority=7
NoNewPrivileges=true
"""
# The snapshot is plain text, so it goes also after a kill. The next start sees to one that a power cut has left.
_BACKUP = """\
ExecStopPost=/bin/rm -rf {staging}
Restart=on-failure
RestartSec=10
"""
# A backup that a reboot or a restore has left undone is caught up, by all hosts at the same moment.
_UPKEEP = f"ExecStartPre=-/bin/systemctl start --no-block {BACKUP}\n"
_TIMER = """\
[Unit]
Description={title}

[Timer]
OnCalendar={calendar}
AccuracySec=1s

[Install]
WantedBy=timers.target
"""


def home(layout: NodeLayout) -> str:
    """Outside what a backup holds, so that a restore leaves the schedule as it is."""
    return f"{layout.root}/etc/sprayguard"


def _paths(layout: NodeLayout) -> tuple[str, str]:
    return f"{home(layout)}/backup.pyz", f"{home(layout)}/backup.json"


def _units(layout: NodeLayout, name: str) -> tuple[str, str]:
    return layout.unit(name), layout.unit(name)[: -len("service")] + "timer"


def _quoted(*words: str) -> str:
    return " ".join(json.dumps(word, ensure_ascii=False).replace("%", "%%").replace("$", "$$") for word in words)


def files(settings: Settings) -> dict[str, tuple[bytes, int]]:
    """Content and mode by path."""
    program, stored = _paths(settings.layout)
    text = json.dumps({"version": VERSION, "settings": asdict(settings)}, indent=2, sort_keys=True)
    found = {program: (timers.application(service), 0o600), stored: (text.encode(), 0o600)}
    more = _BACKUP.format(staging=_quoted(settings.staging))
    calendar = period.next_time(settings.order.calendar)[0]
    for name, work, when, rest in ((BACKUP, "backup", calendar, more), (UPKEEP, "upkeep", "*:0/5", _UPKEEP)):
        unit, timer = _units(settings.layout, name)
        start = _quoted(sys.executable, "-Iu", program, work, stored)
        found[unit] = (_SERVICE.format(title=_TITLES[name], start=start) + rest).encode(), 0o644
        found[timer] = _TIMER.format(title=_TITLES[name], calendar=when).encode(), 0o644
    return found


def restart() -> None:
    """So that what runs takes up new settings, and a backup is made under them at once."""
    run("systemctl", "restart", *TIMERS)
    run("systemctl", "restart", "--no-block", BACKUP)


def is_installed(layout: NodeLayout) -> bool:
    return any(map(os.path.exists, (*_paths(layout), *_units(layout, BACKUP), *_units(layout, UPKEEP))))


def remove(layout: NodeLayout) -> None:
    """The backups stay."""
    call(["systemctl", "disable", "--now", *TIMERS], 120)  # a run that was killed may have left only some
    for name in (BACKUP, UPKEEP):
        call(["systemctl", "stop", name], 120)
    with contextlib.suppress(NodeError, records.DamagedError):
        settings = Settings.load(_paths(layout)[1])
        put(settings.layout.backup_status, None)
        if settings.metrics_dir:
            put(f"{settings.metrics_dir}/{metrics.NAME}", None)
    shutil.rmtree(layout.own_bin_dir, ignore_errors=True)
    for path in (*_units(layout, BACKUP), *_units(layout, UPKEEP), *_paths(layout)):
        put(path, None)
    with contextlib.suppress(OSError):
        os.rmdir(home(layout))
    run("systemctl", "daemon-reload")
