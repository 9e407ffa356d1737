"""How Ansible reads one inventory file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ansible.inventory import manager
from ansible.inventory.data import InventoryData
from ansible.plugins.loader import inventory_loader


class Reading(NamedTuple):
    plugin: str
    addresses: dict[str, object]  # by host
    members: dict[str, set[str]]  # by group
    variables: set[tuple[str, str, str]]  # the host or group, the name, and the value as text


def is_ignored(name: str) -> bool:
    return bool(manager.IGNORED.search(os.fsencode(name)))


def readings(path: Path, groups: Iterable[str], loader: Any) -> Iterator[Reading]:
    """By each static plugin that can parse it, in Ansible's order. It may refer to `groups`, which others define."""
    for name in ("yaml", "ini", "toml"):
        plugin, data = inventory_loader.get(name), InventoryData()
        if not plugin.verify_file(str(path)):
            continue
        for group in groups:
            data.add_group(group)
        try:
            plugin.parse(data, loader, str(path))
        except Exception:  # Ansible too tries the next plugin after any error, and has shown this one
            continue
        addresses = {host.name: host.vars.get("ansible_host") for host in data.hosts.values()}
        members = {key: {host.name for host in group.get_hosts()} for key, group in data.groups.items()}
        variables = {
            (owner.name, key, str(value) if isinstance(value, str | int) else type(value).__name__)
            for owner in (*data.hosts.values(), *data.groups.values())
            for key, value in owner.vars.items()
            if key not in ("inventory_file", "inventory_dir")
        }
        yield Reading(name, addresses, members, variables)
