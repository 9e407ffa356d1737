"""Decides whether a backup may go onto these hosts, and what that takes."""

from __future__ import annotations

import ipaddress
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from shlex import quote
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import IDENTITY, PARTS
from ansible_collections.sprayguard.core.plugins.module_utils._backup.restore_record import NAME, STARTED, VERSION
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds, snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import lineage
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import parts
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.parts import identity
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster, Variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

SPARE = 256 << 20  # etcd sets aside two log files of 64 MB
_PROGRAMS = """ls; echo "kubelet=$(./kubelet --version | cut -d ' ' -f 2)";
echo "kubectl=$(./kubectl version --client | sed -n 's/^Client Version: //p')";"""
ROLES = {"is_control_plane": "kube_control_plane", "is_etcd": "etcd"}


def questions(layout: NodeLayout, variables: Variables) -> Questions:
    asked, version = parts.questions(layout, variables), str(variables.get("kube_version", ""))
    members = kinds.members(layout)
    programs = ["crictl", f"kubelet=v{version}", f"kubectl=v{version}"] if layout.is_control_plane else []
    programs += ["etcdctl", *(["etcd"] if members[0].is_native else [])] if members else []
    commands = {
        "addresses": "PATH=$PATH:/usr/sbin:/sbin; ip -o address || hostname -I",
        "spool_disk": f"df -Pk {quote(layout.spool_dir)}",
        "programs": f"cd {quote(layout.bin_dir)} && {{ {_PROGRAMS} }}",
        **{f"{member.cluster}_disk": f'df -Pk "$(nearest {quote(member.data_dir)})"' for member in members},
    }
    return Questions(
        {**asked.settings, "kube_version": version, "programs": programs},
        {**asked.files, "record": layout.record(NAME), "lineage": layout.lineage},
        {member.cluster: member.data for member in members},
        commands,
    )


def refusals(
    manifest: Mapping[str, Any], hosts: Sequence[Survey], workers: Sequence[Survey], rule: Iterable[str] | None = None
) -> list[str]:
    """`rule` gives the reasons why the hosts do not fit, where they need not be the backup's own."""
    foreign = list(_foreign(manifest, [*hosts, *workers]))
    unfit = foreign or (list(rule) if rule else [text for host in hosts for text in _unfit(manifest, host)])
    return list(dict.fromkeys(unfit)) or [text for host in hosts for text in _too_small(manifest, host)]


def _foreign(manifest: Mapping[str, Any], hosts: Sequence[Survey]) -> Iterator[str]:
    lines = [set(lineage.names(host.files["lineage"])) for host in hosts if "lineage" in host.files]
    for host in hosts:
        for name, key in identity(host).items():
            then = manifest["identity"].get(name, key)
            if then != key and not any({then, key} <= line for line in lines):
                yield (
                    f"The backup is of another cluster: its {IDENTITY[name]} is {manifest['identity'][name]}, and "
                    f"{host.name} has {key}. Check the file and the inventory. If a new cluster was built on these "
                    "hosts by mistake, run reset.yml on them first."
                )
                return


def replaced_since(manifest: Mapping[str, Any], hosts: Sequence[Survey]) -> Iterator[str]:
    """A warning for each CA or token key that comes back."""
    changed = {
        name for host in hosts for name, key in identity(host).items() if manifest["identity"].get(name, key) != key
    }
    for name in (name for name in IDENTITY if name in changed):
        job = "rotate_service_account_key" if name == "service_accounts" else "rotate_ca"
        yield (
            f"The {IDENTITY[name]} has been replaced since this backup. The old {IDENTITY[name]} comes back, and with "
            f"it every credential that was taken back. Run {job}.yml again after the restore."
        )


def has_moved(manifest: Mapping[str, Any], host: Survey) -> bool:
    return host.name not in manifest["hosts"] or bool(_lost_addresses(manifest["hosts"][host.name], host))


def changed_settings(manifest: Mapping[str, Any], host: Survey, then: Mapping[str, Any]) -> Iterator[str]:
    """`then` is the backup's entry for this host, or for one like it."""
    for name, value in host.settings.items():
        if name not in (*ROLES, "kube_version", "programs") and then.get(name, value) != value:
            yield f"{name} was {then[name]} on {host.name}, and is now {value}. Set it back."
    if host.settings["is_control_plane"] and host.settings["kube_version"] not in manifest["kube_versions"]:
        version = manifest["kube_versions"][0]
        yield (
            f"The backup has Kubernetes {version}, and the inventory {host.settings['kube_version']}. "
            f"Set kube_version: {version}, restore, and upgrade afterwards."
        )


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
    yield from changed_settings(manifest, host, then)
    if host.settings["is_etcd"] and not then["etcd_name"]:
        yield f"{host.name} ran no etcd at the backup. Take it out of the inventory, restore, and add it again."
    if then["etcd_wal_dir"] or then.get("etcd_events_wal_dir"):
        yield "restore.yml does not know an etcd with a folder of its own for its log (wal-dir). See docs/archive.md."
    if EVENTS in host.paths and "events" not in manifest and EVENTS not in host.folders:
        yield (
            f"The backup lacks the events' etcd, and {host.name} has none of its data left. Use a backup that has it, "
            "or restore by hand as docs/archive.md says."
        )
    if lost := _lost_addresses(then, host):
        yield (
            f"{host.name} no longer has the address {', '.join(sorted(map(str, lost)))}, which its certificates and "
            "etcd's members name. Give it that address again, or reset every control plane and member of etcd."
        )


def _lost_addresses(then: Mapping[str, Any], host: Survey) -> set[Any]:
    found = set()
    for word in re.split(r"[\s/]+", host.files["addresses"]):
        with suppress(ValueError):
            found.add(ipaddress.ip_address(word))
    return set(map(ipaddress.ip_address, then["addresses"])) - found


def _too_small(manifest: Mapping[str, Any], host: Survey) -> Iterator[str]:
    if not host.settings["is_etcd"]:
        return
    sizes = {cluster: manifest[part]["size"] for cluster, part in PARTS.items() if part in manifest}
    amounts = {f"{cluster}_disk": 2 * size + SPARE for cluster, size in sizes.items()}
    needed: Counter[tuple[str, int]] = Counter()
    for key, amount in (*amounts.items(), ("spool_disk", sum(sizes.values()))):
        found = re.search(r"(\d+) +\d+% +(.+?)\s*\Z", host.files[key])
        if not found:
            raise RefusalError(f"{host.name}: `df` did not tell the free space. Check that it works there.")
        disk = next((disk for disk in needed if disk[0] == found[2]), (found[2], int(found[1]) << 10))
        needed[disk] += amount
    for (mount, free), amount in needed.items():
        if free < amount:
            yield f"{host.name} has {free >> 20} MB free on {mount}, and needs {amount >> 20} MB. Make room."


def lacks_programs(host: Survey) -> bool:
    return not set(host.settings["programs"]) <= set(host.files["programs"].split())


def plan(cluster: Cluster, manifest: Mapping[str, Any], hosts: Sequence[Survey], now: float, stamp: str) -> Plan:
    """Once etcd may have started on the restored data, clients may have written to it. Then it is only finished."""
    found = (host.record("record", VERSION, backup=str, attempt=str, stage=str) for host in hosts)
    records = [record for record in found if record]
    ours = [record for record in records if record.get("backup") == manifest["id"]]
    names, install = [host.name for host in hosts], [host.name for host in hosts if lacks_programs(host)]
    members = [host for host in hosts if host.settings["is_etcd"]]
    is_placed = (
        any(record["stage"] == STARTED for record in ours)
        and ours == records
        and len({record["attempt"] for record in ours}) == 1
        and not install
        and all(MAIN in host.folders for host in members)
    )
    attempt = ours[0]["attempt"] if is_placed else stamp
    planes = [host for host in hosts if host.settings["is_control_plane"]]
    workers = [name for name in cluster.nodes if name not in cluster.control_planes]
    # No backup holds the plugin's files. After an interrupted run, a host no longer shows that it was wiped.
    network = [host.name for host in planes] if ours or any("ca" not in host.files for host in planes) else []

    def restored(part: str, prefix: str) -> dict[str, Any]:
        peers = [manifest["hosts"][host.name] for host in members]
        seats = ",".join(f"{peer[prefix + '_name']}={peer[prefix + '_peer_url']}" for peer in peers)
        return {"cluster": seats, "bump": snapshots.bump(manifest[part]["revision"], now)}

    replacing = [
        Stage.together("Install Kubespray's programs", install),
        Stage.in_turn("Make etcd's new data beside the old", [host.name for host in members], "step", "prepare"),
        Stage.together("Stop etcd and the control plane", names, "step", "stop"),
        Stage.together(
            f"Move the old aside as before-restore-{attempt}, and put the backup in place", names, "step", "place"
        ),
    ]
    starting = [
        Stage.together("Start etcd and the control plane", names, "step", "start"),
        Stage.together("Renew the certificates that have expired since the backup", names),
        Stage.together("Wait until they are ready", names, "step", "wait"),
        Stage.together("Let Kubespray set up the network plugin", network),
        Stage.together("Note that the restore is finished", names, "step", "finish"),
        Stage.together("Renew the workers' certificates that have expired, and restart their kubelets", workers),
    ]
    details = {
        "backup": manifest["id"],
        "attempt": attempt,
        "is_placed": is_placed,
        "is_rebuild": False,
        "install": install,
        "network": network,
        **restored("snapshot", "etcd"),
        "events": restored("events", "etcd_events") if "events" in manifest else None,
        "hosts": {name: manifest["hosts"][name] for name in names},
    }
    summary = [*heading(manifest), "It is in place already. What is left:" if is_placed else "The restore will:"]
    return Plan(summary, starting if is_placed else replacing + starting, details, list(_warnings(manifest, hosts)))


def heading(manifest: Mapping[str, Any]) -> Iterator[str]:
    snapshot, versions = manifest["snapshot"], ", ".join(manifest["kube_versions"])
    yield "Backup {id} ({reason}) of {cluster_name}, {identity[ca]}:".format(**manifest)
    yield f"  Kubernetes {versions}, etcd {snapshot['version']}, revision {snapshot['revision']}"


def _warnings(manifest: Mapping[str, Any], hosts: Sequence[Survey]) -> Iterator[str]:
    yield from (f"The backup is incomplete. {problem}" for problem in manifest["problems"])
    if absent := [name for name in manifest["hosts"] if name not in [host.name for host in hosts]]:
        yield f"The inventory lacks {', '.join(absent)}. Keep it switched off or reset: it has the old data."
    if "events" not in manifest and any(EVENTS in host.folders for host in hosts):
        yield "The backup lacks the events' etcd, so that keeps its data."
