"""Which hosts verify judges, and which of the play's hosts looks at each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster


def make_plan(
    groups: Mapping[str, Sequence[str]], limit: Sequence[str], active: Sequence[str], removed: Sequence[str] | str
) -> dict[str, Any]:
    """`limit` is the play's hosts, and `active` those of them that have not dropped out of the run."""
    gone = {name.strip() for name in (removed.split(",") if isinstance(removed, str) else removed)}
    cluster = Cluster(groups).without(gone)
    return {
        "hosts": cluster.hosts,
        "control_planes": cluster.control_planes,
        "nodes": cluster.nodes,
        "etcd": cluster.etcd,
        "outside": sorted(set(cluster.hosts) - set(limit)),
        "removed": sorted(gone & set(groups.get("all", []))),
        "visits": cluster.visits(limit, active),
        # Kubespray makes this group only of hosts within the limit, so the others lack its group_vars.
        "regroup": sorted(set(cluster.nodes) - set(groups.get("k8s_cluster", []))),
    }
