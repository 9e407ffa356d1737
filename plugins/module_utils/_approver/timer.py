"""The files that let a control plane approve renewals with no controller: a program, its list, and two units."""

from __future__ import annotations

import inspect
import io
import json
import sys
import zipfile
from typing import Any, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils import _layout
from ansible_collections.sprayguard.core.plugins.module_utils._approver import approver, rules
from ansible_collections.sprayguard.core.plugins.module_utils._host import errors as host_errors
from ansible_collections.sprayguard.core.plugins.module_utils._host import programs, records
from ansible_collections.sprayguard.core.plugins.module_utils._kube import errors, kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._pki import csr, der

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
        f"{folder}/{PROGRAM}": (_program(), 0o600),
        f"{folder}/{CONFIG}": (json.dumps(config, indent=2, sort_keys=True).encode() + b"\n", 0o600),
        f"{unit_dir}/{UNIT}.service": (service.encode(), 0o644),
        f"{unit_dir}/{UNIT}.timer": (_TIMER.encode(), 0o644),
    }


def _program() -> bytes:
    """The same code that the playbook runs, as a zip application. Its bytes depend on the sources alone."""
    sources = {"__main__.py": f"from {approver.__name__} import main\n\nraise SystemExit(main())\n"}
    for module in (approver, rules, _layout, host_errors, programs, records, errors, kubectl, csr, der):
        parts = module.__name__.split(".")
        sources.update({"/".join([*parts[:depth], "__init__.py"]): "" for depth in range(1, len(parts))})
        sources["/".join(parts) + ".py"] = inspect.getsource(module)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, source in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), source)
    return buffer.getvalue()
