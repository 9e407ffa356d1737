"""Finds out which files Ansible read as inventory, and what each one adds. Merging has erased that from its memory."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.inventory_files import is_ignored, readings
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import (
    CONTROL_PLANE_GROUPS,
    WORKER_GROUPS,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._inventory.rules import Layout, Source
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.inventory_config import stock_ignores

INVENTORY_SUFFIXES = ("", ".ini", ".yml", ".yaml", ".json")


def scan(given: Sequence[str], groups: Mapping[str, Sequence[str]], loader: Any) -> Layout:
    """`given` are the values of -i. Scripts and inventory plugins are never run a second time."""
    layout = Layout(groups=set(groups), hosts=set(groups.get("all", ())))
    layout.grouped = {host for name, hosts in groups.items() if name not in ("all", "ungrouped") for host in hosts}
    named = {Path(name).resolve() for name in given}
    dynamic = []
    for root in (Path(name) for name in given if os.path.exists(name)):
        folder = root if root.is_dir() else root.parent
        layout.vars_folders.append(folder)
        ignored: list[Path] = []
        for path in _walk(root, ignored):
            parts = path.relative_to(folder).parts
            source = Source(path, folder, is_named=path.resolve() in named)
            source.is_stocks = source.is_named or not any(map(stock_ignores, parts))
            if path.suffix.lower() == ".creds" or any("credentials" in part.lower() for part in parts[:-1]):
                layout.credentials.append(path)
            elif "artifacts" in parts[:-1]:
                layout.artifacts.append(path)
            elif path.is_file() and os.access(path, os.R_OK):
                if _is_dynamic(path, loader):
                    dynamic.append(source)
                else:
                    layout.sources.append(_parse(source, groups, loader))
        layout.ignored += ignored
        for path in ignored:
            if not stock_ignores(path.name) and path.is_file() and os.access(path, os.R_OK):
                layout.unread.append(_parse(Source(path, folder), groups, loader))
    unclaimed = layout.unclaimed = layout.hosts.difference(*(source.addresses for source in layout.sources))
    for source in dynamic:
        source.addresses = dict.fromkeys(unclaimed)
        _fill_groups(source, {name: unclaimed.intersection(hosts) for name, hosts in groups.items()})
    layout.sources += dynamic
    return layout


def identity(given: Sequence[str]) -> list[str]:
    """The same for every way to name one inventory with -i: by a link, by its folder, or by the files in it."""
    files = {str(path.resolve()) for name in given if os.path.exists(name) for path in _walk(Path(name), [])}
    return sorted(files.union(name for name in given if not os.path.exists(name)))


def _walk(path: Path, ignored: list[Path]) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for entry in sorted(path.iterdir()):
        if is_ignored(entry.name):
            ignored.append(entry)
        else:
            yield from _walk(entry, ignored)


def _is_dynamic(path: Path, loader: Any) -> bool:
    with path.open("rb") as file:
        if file.read(2) == b"#!" and os.access(path, os.X_OK):
            return True
    if path.suffix not in (".yml", ".yaml"):
        return False
    try:
        plugin = loader.load_from_file(str(path)).get("plugin")
    except Exception:  # not a YAML mapping, so no plugin's configuration
        return False
    return isinstance(plugin, str) and not plugin.endswith("constructed")


def _parse(source: Source, groups: Mapping[str, Sequence[str]], loader: Any) -> Source:
    content = source.path.read_bytes()
    reading = next(readings(source.path, groups, loader), None)
    if reading and not (reading.plugin == "ini" and content.startswith(codecs.BOM_UTF8)):  # then part of a host's name
        source.addresses, source.variables = reading.addresses, reading.variables
        source.is_bare = reading.plugin == "ini" and not reading.variables and not re.search(rb"(?m)^\s*\[\w", content)
        _fill_groups(source, reading.members)
        return source
    # Manifests and backups that lie in the folder fail too, and do no harm.
    names_group = re.search(rb'kube[_-](control_plane|master|node)[]:"]', content.replace(b"\0", b""))
    source.misread = source.path.suffix.lower() in INVENTORY_SUFFIXES and bool(names_group)
    source.has_bom = content.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return source


def _fill_groups(source: Source, members: Mapping[str, set[str]]) -> None:
    source.control_planes = {host for name in CONTROL_PLANE_GROUPS for host in members.get(name, ())}
    source.workers = {host for name in WORKER_GROUPS for host in members.get(name, ())}
    source.members = {(group, host) for group, hosts in members.items() for host in hosts if group != "ungrouped"}
    source.etcd = members.get("etcd", set())
