"""A restore onto new machines, whose names or addresses are not the backup's.

They get the backup's data and keys. Kubespray makes all else anew: first one control plane, then the others as joiners.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import host_files
from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import PARTS
from ansible_collections.sprayguard.core.plugins.module_utils._backup.restore_record import STARTED, VERSION
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds, snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import parts, restore_rules
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import RECORDS

KEYS = ("ca.crt", "ca.key", "front-proxy-ca.crt", "front-proxy-ca.key", "sa.key", "sa.pub")
Manifest = Mapping[str, Any]


def _record(manifest: Manifest, host: Survey) -> dict[str, Any]:
    found = host.record("record", VERSION, backup=str, attempt=str, stage=str)
    return found if found.get("backup") == manifest["id"] else {}


def is_wanted(manifest: Manifest, hosts: Sequence[Survey]) -> bool:
    """Only where no host has anything to lose, or where such a restore has begun."""
    is_empty = not any(parts.identity(host) or host.folders for host in hosts)
    has_begun = any(_record(manifest, host) for host in hosts)
    return (is_empty or has_begun) and any(restore_rules.has_moved(manifest, host) for host in hosts)


def _donor(manifest: Manifest, role: str) -> str:
    """The first host of the backup that had the role."""
    return next((name for name, entry in manifest["hosts"].items() if entry[role]), "")


def _keys(manifest: Manifest, role: str) -> list[str]:
    """Their names in the archive."""
    donor = _donor(manifest, role)
    entry = manifest["hosts"][donor]
    layout = parts.layout_of(donor, entry)
    etcd = kinds.member(layout).certificates
    paths = [etcd.ca, etcd.ca_key] if role == "is_etcd" else [f"{layout.cert_dir}/{name}" for name in KEYS]
    return [host_files.prefix(donor) + path for path in paths]


def _encryption(manifest: Manifest) -> list[str]:
    """A configuration of the operator's own is the last of the roots."""
    donor = _donor(manifest, "is_control_plane")
    entry = manifest["hosts"][donor]
    own = [path for path in entry["roots"][-1:] if not path.endswith("/root/.kube/config")]
    return [host_files.prefix(donor) + path for path in (parts.layout_of(donor, entry).encryption_config, *own)]


def refusals(manifest: Manifest, hosts: Sequence[Survey], names: Collection[str]) -> Iterator[str]:
    """`names` are all that the archive has."""
    for role in restore_rules.ROLES:
        if not (donor := _donor(manifest, role)):
            yield "The backup has the files of no member of etcd, and so lacks etcd's CA. Use another backup."
            continue
        then = manifest["hosts"][donor]
        for host in (host for host in hosts if host.settings[role]):
            yield from restore_rules.changed_settings(manifest, host, then)
        if lacking := [name for name in _keys(manifest, role) if name not in names]:
            yield f"New machines need new certificates, and the backup lacks {lacking[0]}. Use the backup's addresses."
        for record, (job, __) in RECORDS.items():
            if host_files.prefix(donor) + parts.layout_of(donor, then).record(record) in names:
                yield f"The backup was made in the middle of {job.name}.yml. Use another, or the backup's addresses."


def plan(cluster: Cluster, manifest: Manifest, hosts: Sequence[Survey], now: float, stamp: str) -> Plan:
    first, names = cluster.control_planes[0], [host.name for host in hosts]
    members = [first] if cluster.has_etcd_in_pods else cluster.etcd  # kubeadm adds the others' members itself
    seeded = list(dict.fromkeys([first, *members]))
    is_placed = any(_record(manifest, host).get("stage") == STARTED for host in hosts if host.name == first)
    files = {name: _keys(manifest, "is_etcd") if name == members[0] else [] for name in seeded}
    files[first] += [*_keys(manifest, "is_control_plane"), *_encryption(manifest)]
    seeding = [
        Stage.together("Install Kubespray's programs", seeded),
        Stage.in_turn("Make etcd's data", members, "step", "prepare"),
        Stage.together("Note that the restore has begun", seeded, "step", "stop"),
        Stage.together("Put the data and the cluster's keys in place", seeded, "step", "place"),
        Stage.together("Let Kubespray start etcd and the first control plane, with new certificates", seeded),
        Stage.together("Note that they run", seeded, "step", "start"),
    ]
    joining = [
        Stage.together("Take the old control planes out, and run Kubespray's cluster.yml", cluster.hosts),
        Stage.together("Note that the restore is finished", seeded, "step", "finish"),
    ]
    bumps = {name: snapshots.bump(manifest[part]["revision"], now) for name, part in PARTS.items() if part in manifest}
    details = {
        "backup": manifest["id"],
        "attempt": stamp,
        "is_placed": is_placed,
        "is_rebuild": True,
        "install": [] if is_placed else seeded,
        "network": [],
        "members": members,
        "files": files,
        "bump": bumps[MAIN],
        "events_bump": bumps.get(EVENTS),
    }
    summary = [
        *restore_rules.heading(manifest),
        f"It was made on {', '.join(manifest['hosts'])}, and goes onto new machines: {', '.join(names)}.",
        "It is in place already. What is left:" if is_placed else "The restore will:",
    ]
    warnings = [f"The backup is incomplete. {problem}" for problem in manifest["problems"]]
    warnings.append("Keep the old control planes and members of etcd switched off: they have the same keys.")
    return Plan(summary, joining if is_placed else seeding + joining, details, warnings)
