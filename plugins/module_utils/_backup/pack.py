"""Packing a snapshot or a host's files into a spool. Each function returns the entry for the backup's manifest."""

from __future__ import annotations

import os
import shutil
from typing import Any, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files
from ansible_collections.sprayguard.core.plugins.module_utils._backup.spool import Spool
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds, snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, EtcdMember
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import (
    encryption_config,
    loaded_encryption,
)
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout

SPARE = 256 << 20  # for etcd, which may share the disk
KEY_FLAG = "encryption-provider-config"


def pack_snapshot(member: EtcdMember, spool: Spool, look_only: bool) -> dict[str, Any]:
    found = {"member": member.layout.host, **snapshots.status(member.etcdctl())}
    for folder in (member.data_dir, os.path.dirname(os.path.dirname(spool.path))):
        needed, free = 2 * found["size"] + SPARE, shutil.disk_usage(folder).free
        if free < needed:
            raise NodeError(f"{folder} has {free >> 20} MB free, and the snapshot needs {needed >> 20} MB")
    if look_only:
        return found
    with member.snapshot() as (path, figures), spool.writing() as tar:
        tar.add(path, host_files.SNAPSHOTS[member.cluster])
    return {**found, **figures}


def pack_files(
    layout: NodeLayout, roots: Sequence[str], skipped: Sequence[str], spool: Spool, look_only: bool
) -> dict[str, Any]:
    entry = describe_files(layout, roots, skipped)
    if not look_only:
        with spool.writing() as tar:
            host_files.pack(tar, layout.host, entry["roots"], skipped)
    return entry


def describe_files(layout: NodeLayout, roots: Sequence[str], skipped: Sequence[str]) -> dict[str, Any]:
    manifest = read(layout.manifest()) or ""
    roots = list(dict.fromkeys(os.path.normpath(root) for root in [*roots, manifests.flag(manifest, KEY_FLAG)] if root))
    both = kinds.member(layout), kinds.member(layout, EVENTS)
    main, events = (member.peer(read(member.settings_file) or "") for member in both)
    return {
        "roots": roots,
        "skipped": skipped,
        "addresses": sorted({manifests.flag(manifest, "advertise-address"), *main.addresses} - {"", "0.0.0.0", "::"}),
        "kube_version": manifests.version(manifest),
        **main.entry("etcd"),
        **(events.entry("etcd_events") if layout.etcd_events_dir else {}),
        "fault": _key_fault(layout, manifest),
    }


def _key_fault(layout: NodeLayout, manifest: str) -> str:
    """Why the encryption configuration on disk may not read the snapshot."""
    path = manifests.flag(manifest, KEY_FLAG)
    if not path:
        return ""
    on_disk = encryption_config(path).get("exact")
    if not on_disk:
        return f"{path} cannot be read"
    try:
        loaded = loaded_encryption(Kubectl.of_node(layout, manifests.server(manifest)))
    except KubectlError:
        return ""  # An API server that is down will start with this file.
    return f"{path} is not the file that the API server loaded" if loaded not in (None, on_disk) else ""
