"""What a backup says of itself."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import key_name
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

STAMP = "%Y%m%dT%H%M%SZ"  # of its id
PARTS = {MAIN: "snapshot", EVENTS: "events"}  # each etcd's entry
# The public keys that make a cluster this one and no other
IDENTITY = {"ca": "CA", "etcd_ca": "etcd CA", "service_accounts": "service account key"}


def identity(host: Survey) -> dict[str, str]:
    """A file that is too damaged to hold a key belongs to no cluster."""
    found = {}
    for name in IDENTITY:
        with contextlib.suppress(ValueError):
            found[name] = key_name(host.files.get(name, ""))
    return found


def build(
    cluster_name: str, reason: str, hosts: Sequence[Survey], packed: Mapping[str, Any], snapshot: Mapping[str, Any]
) -> dict[str, Any]:
    """`packed` has each host's entry, or only the `error` that kept it out."""
    entries, problems = {}, []
    keys: dict[str, str] = {}
    for host in hosts:
        entry = {"error": host.fault} if host.fault else packed[host.name]
        if "error" in entry:
            problems.append(f"{host.name} is not in it: {entry['error']}")
        elif entry["kube_version"] or entry["etcd_name"]:  # else it is in the inventory, and not yet in the cluster
            problems += [f"{host.name}: {entry['fault']}"] if entry["fault"] else []
            entries[host.name] = {key: value for key, value in entry.items() if key != "fault"} | host.settings
            for name, key in identity(host).items():
                if keys.setdefault(name, key) != key:
                    raise RefusalError(
                        f"{host.name} has another {IDENTITY[name]} than the hosts before it. Check the inventory."
                    )
    if "ca" not in keys or not any(entry["kube_version"] for entry in entries.values()):
        raise RefusalError(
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
        "snapshot": dict(snapshot),
        "hosts": entries,
    }


def stem(manifest: Mapping[str, Any]) -> str:
    return re.sub(r"[^\w.-]|^\.", "_", "{cluster_name}-{id}-{reason}".format(**manifest))
