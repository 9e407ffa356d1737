"""One host's share of a scheduled backup, and whether now is a time to take it."""

from __future__ import annotations

import contextlib
import io
import os
import tarfile
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files, manifest, pack
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import Settings
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from ansible_collections.sprayguard.core.plugins.module_utils._rollout import lock

LARGEST = 16 << 20  # compressed


class BusyError(NodeError):
    """The backup is put off."""


def unfinished(settings: Settings) -> list[str]:
    return [job for record, job in settings.order.jobs.items() if os.path.exists(settings.layout.record(record))]


def require_calm(settings: Settings) -> None:
    """While a job changes keys, one host's files might not fit another's, or the snapshot."""
    host = settings.layout.host
    for job in unfinished(settings):
        raise BusyError(f"it is put off until {job}.yml is finished on {host}")
    if lock.is_held(settings.layout.lock_dir):
        raise BusyError(f"it is put off while a playbook runs on {host}")


def identity(settings: Settings) -> dict[str, str]:
    """The same names as the controller gives these keys."""
    found = {}
    for name, path in manifest.identity_files(settings.layout).items():
        with contextlib.suppress(NodeError, IndexError):
            text = read(path) or ""
            public = text if pem.PUBLIC_KEY in text else run("openssl", "x509", "-pubkey", "-noout", stdin=text)
            found[name] = fingerprint(pem.blocks(public)[0].der)
    return found


def take(settings: Settings) -> tuple[dict[str, Any], bytes]:
    """The host's entry for the manifest, and its files as a compressed tar."""
    require_calm(settings)
    entry = pack.describe_files(settings.layout, settings.roots, settings.skipped)
    size = sum(os.lstat(path).st_size for path in host_files.walk(entry["roots"], settings.skipped))
    if size > 4 * LARGEST:
        raise NodeError(f"its files are over the limit of {4 * LARGEST >> 20} MB. Move what is large out of them")
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        host_files.pack(tar, settings.layout.host, entry["roots"], settings.skipped)
    if buffer.tell() > LARGEST:
        raise NodeError(
            f"its files are over the limit of {LARGEST >> 20} MB, compressed. Move what is large out of them"
        )
    return {**entry, **settings.entry, "identity": identity(settings)}, buffer.getvalue()
