"""Every few minutes: uploads what is not at the remote yet, removes old backups, and says how things stand."""

from __future__ import annotations

import contextlib
import json
import os
import time
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import labels, manifest, retention
from ansible_collections.sprayguard.core.plugins.module_utils._backup.remote import DESTINATION
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule import maker, metrics, period
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import DRILL, VERSION, Settings
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read, write_file

SENT = ".sent"  # beside a backup: the fingerprint of the destination that has it


def _is_safe(settings: Settings, name: str) -> bool:
    """It is where it is meant to be."""
    return not settings.order.destination or read(f"{settings.backups}/{name}{SENT}") == settings.order.destination


def _stored(path: str) -> dict[str, Any]:
    with contextlib.suppress(OSError, records.DamagedError):
        return records.load(path, VERSION) or {}
    return {}


def _prune(settings: Settings) -> None:
    """Of those that the remote has, only the newest stays here. The others stay as long as they would there."""
    found = labels.present(settings.backups)
    old = retention.expired(found, next(iter(found.values())), settings.order.policy) if found else []
    if settings.order.destination:
        old += [name for name in found if _is_safe(settings, name)][1:]
    for name in old:
        for part in (name, name + SENT, labels.beside(name)):
            put(f"{settings.backups}/{part}", None)


def _upload(settings: Settings) -> dict[str, str]:
    """The newest first. Returns what went wrong, if there was anything to do."""
    waiting = {name: label for name, label in labels.present(settings.backups).items() if not _is_safe(settings, name)}
    if not (remote := settings.remote) or not waiting:
        return {}
    faults, sent = {"upload_error": "", "prune_error": ""}, []
    for name, label in waiting.items():
        try:
            if (destination := settings.environment[DESTINATION]).startswith("/") and os.path.isdir(destination):
                maker.require_room(destination, label["size"])  # it may be on etcd's disk
            remote.upload(f"{settings.backups}/{name}")
            write_file(f"{settings.backups}/{name}{SENT}", settings.order.destination)
            sent.append(label)
            print(f"Uploaded and read back {name}")
        except (NodeError, OSError) as error:
            faults["upload_error"] = str(error)
            print(f"{name} is not uploaded yet: {error}")
    try:
        for name in remote.prune(sent[0], settings.order.policy, settings.folder) if sent else ():
            print(f"Removed {name} from the remote")
    except NodeError as error:
        faults["prune_error"] = str(error)
        print(f"Old backups stay at the remote: {error}")
    return faults


def report(settings: Settings, faults: dict[str, str]) -> None:
    """For verify, and for Prometheus."""
    found, before, now = labels.present(settings.backups), _stored(settings.layout.backup_status), int(time.time())
    waiting = [name for name in found if not _is_safe(settings, name)]
    good = next((label for name, label in found.items() if name not in waiting), None)
    since = before.get("since", now) if before.get("order") == settings.order.name else now
    status = {
        "version": VERSION,
        "time": now,
        "order": settings.order.name,
        "since": since,
        "good": good and {"id": good["id"], "time": manifest.made_at(good), "problems": good["problems"]},
        "next": good.get("next", since) if good else None,
        "waiting": len(waiting),
        "error": _stored(f"{settings.folder}/{period.ATTEMPT}").get("error", ""),
        "upload_error": before.get("upload_error", "") if waiting else "",
        "prune_error": before.get("prune_error", ""),
        "drill": _stored(f"{settings.folder}/{DRILL}").get("time"),
        **faults,
    }
    write_file(settings.layout.backup_status, json.dumps(status, indent=2) + "\n")
    metrics.write(settings, status)


def run(settings: Settings) -> None:
    _prune(settings)  # first, as a full disk takes no report
    with contextlib.suppress(OSError):
        report(settings, {})
    faults = _upload(settings)
    _prune(settings)
    report(settings, faults)
