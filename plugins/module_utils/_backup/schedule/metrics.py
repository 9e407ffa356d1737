"""A file for the textfile collector of Prometheus's node exporter. examples/prometheus has the alerts for it."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Iterator, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule import share
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import Settings
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.module_utils._pki import certificates

NAME = "sprayguard.prom"
HELP = {
    "metrics_timestamp_seconds": "When this file was written.",
    "backup_schedule_timestamp_seconds": "When this host got its present schedule.",
    "backup_last_good_timestamp_seconds": "When this host made its newest backup that has reached its destination.",
    "backup_next_timestamp_seconds": "When the backup after that one is due.",
    "backup_problems": "How much that backup lacks, such as a host that was down.",
    "backup_waiting": "Backups on this host that are not at the remote yet.",
    "drill_last_passed_timestamp_seconds": "When restore_drill.yml last passed.",
    "certificate_expiry_timestamp_seconds": "When the first certificate in a file ends.",
    "job_unfinished": "Whether a playbook was interrupted or paused, and must be run again.",
}


def _samples(settings: Settings, status: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, str], float | None]]:
    good = status["good"] or {}
    yield "metrics_timestamp_seconds", {}, status["time"]
    yield "backup_schedule_timestamp_seconds", {}, status["since"]
    yield "backup_last_good_timestamp_seconds", {}, good.get("time")
    yield "backup_next_timestamp_seconds", {}, status["next"]
    yield "backup_problems", {}, len(good["problems"]) if good else None
    yield "backup_waiting", {}, status["waiting"]
    yield "drill_last_passed_timestamp_seconds", {}, status["drill"]
    for path, file in certificates.in_files(settings.certificates).items():
        with contextlib.suppress(ValueError):
            found = certificates.certificates("".join(file.get("pem", ())).encode())
            end = min(certificates.validity(der)[1] for der in found)
            yield "certificate_expiry_timestamp_seconds", {"path": path}, end.timestamp()
    unfinished = share.unfinished(settings)
    for job in settings.order.jobs.values():
        yield "job_unfinished", {"playbook": job}, job in unfinished


def text(settings: Settings, status: Mapping[str, Any]) -> str:
    lines: dict[str, None] = {}
    for name, labels, value in _samples(settings, status):
        if value is not None:
            pairs = {"cluster_name": settings.order.cluster_name, **labels}
            listed = ",".join(f'{key}="{_escaped(label)}"' for key, label in pairs.items())
            head = f"# HELP sprayguard_{name} {HELP[name]}\n# TYPE sprayguard_{name} gauge\n"
            lines.update(dict.fromkeys([head, f"sprayguard_{name}{{{listed}}} {int(value)}\n"]))
    return "".join(lines)


def _escaped(label: str) -> str:
    return label.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


def write(settings: Settings, status: Mapping[str, Any]) -> None:
    if settings.metrics_dir:
        os.makedirs(settings.metrics_dir, mode=0o755, exist_ok=True)
        write_file(f"{settings.metrics_dir}/{NAME}", text(settings, status), 0o644)
