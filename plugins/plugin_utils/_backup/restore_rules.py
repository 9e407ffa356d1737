"""Decides whether a backup may go onto these hosts, and what that takes."""

from __future__ import annotations

import ipaddress
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup.restore_record import STARTED, VERSION
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.manifest import IDENTITY, identity
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

SPARE = 256 << 20  # etcd sets aside two log files of 64 MB
LEAST_BUMP, REVISIONS_A_SECOND = 10**9, 10**4
UNCHANGEABLE = ("etcd_deployment_type", "etcd_data_dir", "etcd_cert_dir", "kube_config_dir", "kube_cert_dir", "bin_dir")
ROLES = {"is_control_plane": "kube_control_plane", "is_etcd": "etcd"}


def bump(revision: int, now: float) -> int:
    """How far to move etcd's revision on, so that it is above any that a client has seen.

    The billion that etcd suggests falls short when one backup is restored twice, so the revision follows the clock.
    """
    return max(int(now) * REVISIONS_A_SECOND - revision, 0) or LEAST_BUMP


def refusals(manifest: Mapping[str, Any], hosts: Sequence[Survey], workers: Sequence[Survey]) -> list[str]:
    foreign = list(_foreign(manifest, [*hosts, *workers]))
    unfit = foreign or [text for host in hosts for text in _unfit(manifest, host)]
    return list(dict.fromkeys(unfit)) or [text for host in hosts for text in _too_small(manifest, host)]


def _foreign(manifest: Mapping[str, Any], hosts: Sequence[Survey]) -> Iterator[str]:
    for host in hosts:
        for name, key in identity(host).items():
            if manifest["identity"].get(name, key) != key:
                yield (
                    f"The backup is of another cluster: its {IDENTITY[name]} is {manifest['identity'][name]}, and "
                    f"{host.name} has {key}. Check the file and the inventory. If a new cluster was built on these "
                    "hosts by mistake, run reset.yml on them first."
                )
                return


def _unfit(manifest: Mapping[str, Any], host: Survey) -> Iterator[str]:
    then = manifest["hosts"].get(host.name)
    if not then or any(host.settings[role] and not then[role] for role in ROLES):
        yield (
            f"{host.name} is not in the backup as what the inventory makes it; the backup has "
            f"{', '.join(manifest['hosts'])}. Reset the host and take it out of the inventory, restore, and then add "
            "it with cluster.yml."
        )
        return
    for role, group in ROLES.items():
        if then[role] and not host.settings[role]:
            yield f"{host.name} was in the group {group}, and would start as that again. Put it back there."
    for name in UNCHANGEABLE:
        if host.settings[name] != then[name]:
            yield f"{name} was {then[name]} on {host.name}, and is now {host.settings[name]}. Set it back."
    if then["etcd_events_cluster_enabled"] or then["etcd_wal_dir"]:
        yield "restore.yml knows neither etcd_events_cluster_enabled nor ETCD_WAL_DIR. See docs/backup.md."
    if host.settings["is_control_plane"] and host.settings["kube_version"] not in manifest["kube_versions"]:
        version = manifest["kube_versions"][0]
        yield (
            f"The backup has Kubernetes {version}, and the inventory {host.settings['kube_version']}. "
            f"Set kube_version: {version}, restore, and upgrade afterwards."
        )
    if lost := set(map(ipaddress.ip_address, then["addresses"])) - _addresses(host):
        yield (
            f"{host.name} no longer has the address {', '.join(sorted(map(str, lost)))}, which its certificates and "
            "etcd's members name. Give it that address again."
        )


def _addresses(host: Survey) -> set[Any]:
    found = set()
    for word in re.split(r"[\s/]+", host.files["addresses"]):
        with suppress(ValueError):
            found.add(ipaddress.ip_address(word))
    return found


def _too_small(manifest: Mapping[str, Any], host: Survey) -> Iterator[str]:
    if not host.settings["is_etcd"]:
        return
    size = manifest["snapshot"]["size"]
    needed: Counter[tuple[str, int]] = Counter()
    for key, amount in (("data_disk", 2 * size + SPARE), ("spool_disk", size)):
        found = re.search(r"(\d+) +\d+% +(.+?)\s*\Z", host.files[key])
        if not found:
            raise RefusalError(f"{host.name}: `df` did not tell the free space. Check that it works there.")
        disk = next((disk for disk in needed if disk[0] == found[2]), (found[2], int(found[1]) << 10))
        needed[disk] += amount
    for (mount, free), amount in needed.items():
        if free < amount:
            yield f"{host.name} has {free >> 20} MB free on {mount}, and needs {amount >> 20} MB. Make room."


def lacks_programs(host: Survey) -> bool:
    programs = host.files["programs"].split()
    wanted = ["etcd", "etcdctl"] if host.settings["is_etcd"] else []
    if host.settings["is_control_plane"]:
        wanted += ["crictl", *(f"{name}=v{host.settings['kube_version']}" for name in ("kubelet", "kubectl"))]
    return not set(wanted) <= set(programs)


def plan(manifest: Mapping[str, Any], hosts: Sequence[Survey], now: float, stamp: str) -> dict[str, Any]:
    """Once etcd may have started on the restored data, clients may have written to it. Then it is only finished."""
    records = [record for host in hosts if (record := host.record("record", VERSION))]
    ours = [record for record in records if record.get("backup") == manifest["id"]]
    install = [host.name for host in hosts if lacks_programs(host)]
    members = [host for host in hosts if host.settings["is_etcd"]]
    is_placed = (
        any(record["stage"] == STARTED for record in ours)
        and ours == records
        and len({record["attempt"] for record in ours}) == 1
        and not install
        and all("data" in host.folders for host in members)
    )
    peers = [manifest["hosts"][host.name] for host in members]
    return {
        "backup": manifest["id"],
        "attempt": ours[0]["attempt"] if is_placed else stamp,
        "is_placed": is_placed,
        "install": install,
        "bump": bump(manifest["snapshot"]["revision"], now),
        "cluster": ",".join(f"{peer['etcd_name']}={peer['etcd_peer_url']}" for peer in peers),
        "hosts": {host.name: manifest["hosts"][host.name] for host in hosts},
    }
