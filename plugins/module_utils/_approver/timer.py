"""The files that let a control plane approve renewals with no controller: a program, its list, and two units."""

from __future__ import annotations

import json
import sys
from typing import Any, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._approver import approver
from ansible_collections.sprayguard.core.plugins.module_utils._host import timers

UNIT = "sprayguard-kubelet-approver"
PROGRAM, CONFIG = "kubelet-approver.pyz", "kubelet-approver.json"

_SERVICE = """\
[Unit]
Description=Approve kubelet serving certificates that match the inventory
ConditionPathExists={folder}/{config}

[Service]
Type=oneshot
ExecStart="{python}" -I "{folder}/{program}" "{folder}/{config}"
NoNewPrivileges=true
"""
# A kubelet waits 15 minutes for an answer before it asks again.
_TIMER = """\
[Unit]
Description=Approve kubelet serving certificates that match the inventory

[Timer]
OnCalendar=*:0/5
RandomizedDelaySec=120

[Install]
WantedBy=timers.target
"""


def timer_files(folder: str, unit_dir: str, config: Mapping[str, Any]) -> dict[str, tuple[bytes, int]]:
    """Content and mode by path."""
    service = _SERVICE.format(folder=folder, config=CONFIG, program=PROGRAM, python=sys.executable)
    return {
        f"{folder}/{PROGRAM}": (timers.application(approver), 0o600),
        f"{folder}/{CONFIG}": (json.dumps(config, indent=2, sort_keys=True).encode() + b"\n", 0o600),
        f"{unit_dir}/{UNIT}.service": (service.encode(), 0o644),
        f"{unit_dir}/{UNIT}.timer": (_TIMER.encode(), 0o644),
    }
