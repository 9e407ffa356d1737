"""What a backup says of itself."""

from __future__ import annotations

import calendar
import io
import json
import re
import tarfile
import time
from typing import Any, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout

VERSION = 2  # has the events' snapshot. A backup without one is written as 1, which earlier releases read too.
NAME, SUFFIX = "manifest.json", ".tar.age"
STAMP = "%Y%m%dT%H%M%SZ"  # of its id
PARTS = {MAIN: "snapshot", EVENTS: "events"}  # each etcd's entry
# The public keys that make a cluster this one and no other
IDENTITY = {"ca": "CA", "etcd_ca": "etcd CA", "service_accounts": "service account key"}


def identity_files(layout: NodeLayout) -> dict[str, str]:
    etcd_ca = kinds.member(layout).access["tls"]["cacert"]
    return {"ca": layout.ca, "service_accounts": f"{layout.cert_dir}/sa.pub", "etcd_ca": etcd_ca}


def build(cluster_name: str, reason: str, hosts: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """All but the snapshots. Each host has its entry with its `identity`, or only the `error` that kept it out."""
    entries, problems = {}, []
    keys: dict[str, str] = {}
    for host, entry in hosts.items():
        if "error" in entry:
            problems.append(f"{host} is not in it: {entry['error']}")
        elif entry["kube_version"] or entry["etcd_name"]:  # else it is in the inventory, and not yet in the cluster
            problems += [f"{host}: {entry['fault']}"] if entry["fault"] else []
            entries[host] = {key: value for key, value in entry.items() if key not in ("fault", "identity")}
            for name, key in entry["identity"].items():
                if keys.setdefault(name, key) != key:
                    raise NodeError(
                        f"{host} has another {IDENTITY[name]} than the hosts before it. Check the inventory."
                    )
    if "ca" not in keys or not any(entry["kube_version"] for entry in entries.values()):
        raise NodeError(
            f"No control plane gave its keys, and a snapshot is of no use without them. {' '.join(problems)} "
            "No backup was written. Bring a control plane back."
        )
    return {
        "id": time.strftime(STAMP, time.gmtime()),
        "reason": reason,
        "cluster_name": cluster_name,
        "identity": keys,
        "kube_versions": sorted({entry["kube_version"] for entry in entries.values()} - {""}),
        "problems": problems,
        "hosts": entries,
    }


def made_at(manifest: Mapping[str, Any]) -> int:
    return calendar.timegm(time.strptime(manifest["id"], STAMP))


def age(seconds: float) -> str:
    """In words."""
    if seconds < 2 * 3600:
        return f"{max(seconds, 0) / 60:.0f} min"
    return f"{seconds / 3600:.0f} hours" if seconds < 48 * 3600 else f"{seconds / 86400:.0f} days"


def file_name(manifest: Mapping[str, Any]) -> str:
    return re.sub(r"[^\w.-]|^\.", "_", "{cluster_name}-{id}-{reason}".format(**manifest)) + SUFFIX


def add_manifest(tar: tarfile.TarFile, manifest: Mapping[str, Any]) -> None:
    """As the archive's first member."""
    text = json.dumps({"version": VERSION if "events" in manifest else 1, **manifest}, indent=2).encode()
    member = tarfile.TarInfo(NAME)
    member.size, member.mode, member.mtime = len(text), 0o600, int(time.time())
    tar.addfile(member, io.BytesIO(text))
