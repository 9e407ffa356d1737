"""Brings the manifest of an earlier release's backup to today's form."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import archive
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import ETCD_KIND


def complete(path: Path, keys: Sequence[Any], manifest: dict[str, Any]) -> dict[str, Any]:
    """Release 0.2 did not note the name and the URL of a member in a pod. Its settings in the backup have them."""
    sought = {}
    for name, entry in manifest["hosts"].items():
        if entry["is_etcd"] and not entry["etcd_name"]:
            for root in entry["roots"]:
                member = kinds.member(NodeLayout(etcd_kind=entry[ETCD_KIND], manifest_dir=root))
                sought[host_files.prefix(name) + os.path.normpath(member.settings_file)] = entry, member
    for name, text in archive.texts(path, keys, sought).items() if sought else ():
        entry, member = sought[name]
        entry.update(member.peer(text).entry("etcd") if member.peer(text).name else {})
    return manifest
