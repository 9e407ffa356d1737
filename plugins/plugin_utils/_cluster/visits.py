"""Which hosts make up the cluster, and which of the play's hosts looks at each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any


def make_plan(
    groups: Mapping[str, Sequence[str]], limit: Sequence[str], active: Sequence[str], removed: Sequence[str] | str
) -> dict[str, Any]:
    """`limit` is the play's hosts, and `active` those of them that have not dropped out of the run."""
    gone = {name.strip() for name in (removed.split(",") if isinstance(removed, str) else removed)}

    def members(*names: str) -> list[str]:
        return list(dict.fromkeys(host for name in names for host in groups.get(name, []) if host not in gone))

    control_planes = members("kube_control_plane", "kube-master")
    nodes = members("kube_control_plane", "kube-master", "kube_node", "kube-node", "calico_rr", "calico-rr")
    nodes = list(dict.fromkeys(nodes + members("k8s_cluster")))
    etcd = members("etcd")
    hosts = list(dict.fromkeys(nodes + etcd))
    wanted, present = {*limit, *control_planes, *etcd}, set(active)
    visits: dict[str, list[str]] = {host: [] for host in active}
    carriers = cycle(active)
    for host in hosts:
        if host in wanted:
            visits[host if host in present else next(carriers)].append(host)
    return {
        "hosts": hosts,
        "control_planes": control_planes,
        "nodes": nodes,
        "etcd": etcd,
        "outside": sorted(set(hosts) - set(limit)),
        "removed": sorted(gone & set(groups.get("all", []))),
        "visits": visits,
        # Kubespray makes this group only of hosts within the limit, so the others lack its group_vars.
        "regroup": sorted(set(nodes) - set(groups.get("k8s_cluster", []))),
    }
