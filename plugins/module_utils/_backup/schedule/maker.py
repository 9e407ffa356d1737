"""The work of the control plane that holds the claim."""

from __future__ import annotations

import hashlib
import io
import os
import shutil
import tarfile
import time
from typing import Any, Mapping
from urllib.parse import urlsplit

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files, labels, manifest, pack, spool
from ansible_collections.sprayguard.core.plugins.module_utils._backup.retention import SCHEDULED
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule import board, sealing, share
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import Settings
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import EtcdError
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read, write_file
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests


def require_room(folder: str, size: int) -> None:
    """For the snapshot and the backup. What stays free lets etcd defragment, and the kubelet evict no pod."""
    disk = shutil.disk_usage(folder)
    if disk.free < (needed := 2 * size + max(size + pack.SPARE, disk.total // 10)):
        raise NodeError(f"{folder} has {disk.free >> 20} MB free, and needs {needed >> 20} MB. Make room there")


def _answers(settings: Settings, notes: board.Board) -> dict[str, Any]:
    others = [host for host in settings.order.hosts if host != settings.layout.host]
    deadline = time.monotonic() + settings.order.patience
    while True:
        state = notes.state()
        found = {host: state[board.SENT + host] for host in others if board.SENT + host in state}
        for answer in (answer for answer in found.values() if "busy" in answer):
            raise share.BusyError(answer["busy"])
        if len(found) == len(others) or time.monotonic() > deadline:
            return found
        time.sleep(1)


def _collect(settings: Settings, notes: board.Board) -> tuple[dict[str, Any], dict[str, str]]:
    """The other hosts' entries and their parts, which stay encrypted until they are needed."""
    answers = _answers(settings, notes)
    parts = {host: f"{settings.staging}/part-{at}" for at, host in enumerate(answers) if "error" not in answers[host]}
    for host, path in parts.items():
        write_file(path, notes.part(host))
    return answers, parts


def _snapshot(settings: Settings, cluster: str) -> dict[str, Any]:
    """From the first member that gives one."""
    causes = []
    for etcdctl in board.endpoints(settings, cluster):
        try:
            found = {"member": urlsplit(etcdctl.endpoint).hostname, **snapshots.status(etcdctl)}
            require_room(settings.staging, found["size"])
            return {**found, **snapshots.save(etcdctl, f"{settings.staging}/{cluster}.db")}
        except EtcdError as error:
            causes.append(f"{etcdctl.endpoint}: {error}")
    raise EtcdError(f"no member of etcd gave a snapshot ({'; '.join(causes)})")


def _keys(settings: Settings) -> tuple[Any, ...]:
    path = manifests.flag(read(settings.layout.manifest()) or "", pack.KEY_FLAG)
    return share.identity(settings), path and read(path)


def _add_files(tar: tarfile.TarFile, host: str, packed: bytes) -> None:
    with tarfile.open(fileobj=io.BytesIO(packed)) as part:
        for member in (member for member in part if member.name.startswith(host_files.prefix(host) + "/")):
            spool.copy(part, member, tar)


def _write(
    settings: Settings, content: Mapping[str, Any], key: sealing.OneTimeKey, own: bytes, parts: Mapping[str, str]
) -> str:
    draft, recipients = f"{settings.staging}/backup{manifest.SUFFIX}", [*settings.order.recipients, key.public]
    with sealing.encrypting(settings.bin_dir, recipients, draft) as plain:  # noqa: SIM117
        with tarfile.open(fileobj=plain, mode="w|", bufsize=spool.BLOCK) as tar:
            manifest.add_manifest(tar, content)
            for cluster in (cluster for cluster, part in manifest.PARTS.items() if part in content):
                tar.add(f"{settings.staging}/{cluster}.db", host_files.SNAPSHOTS[cluster])
                os.unlink(f"{settings.staging}/{cluster}.db")
            for host in content["hosts"]:
                _add_files(tar, host, b"".join(key.blocks(parts[host])) if host in parts else own)
    digest = hashlib.sha256()
    for block in key.blocks(draft):
        digest.update(block)
    if digest.digest() != plain.digest.digest():
        raise NodeError(f"{draft} did not read back as it was written. Check the disk")
    return draft


def make(settings: Settings, notes: board.Board, key: sealing.OneTimeKey, lease: str, following: int) -> str:
    """Returns the backup's path. `following` is when the next one is due."""
    order, host, before = settings.order, settings.layout.host, _keys(settings)
    entry, own = share.take(settings)
    answers, parts = _collect(settings, notes)
    silent = {"error": f"it sent nothing within {order.patience} s"}
    hosts = {name: entry if name == host else answers.get(name, silent) for name in order.hosts}
    content = manifest.build(order.cluster_name, SCHEDULED, hosts)
    content["snapshot"] = _snapshot(settings, MAIN)
    if board.endpoints(settings, EVENTS):
        try:
            content["events"] = _snapshot(settings, EVENTS)
        except EtcdError as error:
            content["problems"].append(f"The events are not in it: {error}")
    share.require_calm(settings)
    if _keys(settings) != before:
        raise share.BusyError(f"it is put off, as a key changed on {host} meanwhile")
    draft, path = _write(settings, content, key, own, parts), f"{settings.backups}/{manifest.file_name(content)}"
    if notes.state().get(board.CLAIM, {}).get("lease") != lease:
        raise NodeError("its claim ran out, so another control plane has taken over")
    os.makedirs(settings.backups, mode=0o700, exist_ok=True)
    labels.write(draft, content, next=following)
    os.replace(labels.beside(draft), labels.beside(path))
    os.replace(draft, path)
    return path
