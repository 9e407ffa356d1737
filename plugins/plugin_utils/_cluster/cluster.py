"""The cluster as the inventory describes it: its hosts, what each is, and the settings that hold for all."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any, Protocol

from ansible.module_utils.parsing.convert_bool import boolean
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.kinds import KINDS
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.switches import as_read
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

ETCD_KIND, EVENTS = "etcd_deployment_type", "etcd_events_cluster_enabled"
# Kubespray's settings for the whole cluster. The first control plane's count, since others may lack its group_vars.
SETTINGS = ("cluster_name", "artifacts_dir", "credentials_dir", ETCD_KIND)
CONTROL_PLANE_GROUPS = ("kube_control_plane", "kube-master")
WORKER_GROUPS = ("kube_node", "kube-node")
NODE_GROUPS = (*CONTROL_PLANE_GROUPS, *WORKER_GROUPS, "calico_rr", "calico-rr", "k8s_cluster", "k8s-cluster")
# The variable for each path of a NodeLayout
PATHS = {
    "root": "_layout_root",
    "bin_dir": "bin_dir",
    "config_dir": "kube_config_dir",
    "cert_dir": "kube_cert_dir",
    "manifest_dir": "kube_manifest_dir",
    "spool_dir": "backup_spool_dir",
    "backup_node_dir": "backup_node_dir",
    "lock_dir": "operator_lock_dir",
    "etcd_cert_dir": "etcd_cert_dir",
    "etcd_data_dir": "etcd_data_dir",
}


class Variables(Protocol):
    """One host's, rendered when asked for."""

    def get(self, name: str, default: Any) -> Any: ...

    def __contains__(self, name: object) -> bool: ...


@dataclass(frozen=True)
class Cluster:
    groups: Mapping[str, Sequence[str]] = field(repr=False)
    etcd_kind: str = "host"
    name: str = "cluster.local"
    artifacts_dir: str = ""
    credentials_dir: str = ""

    @classmethod
    def read(cls, variables: Variables, groups: Mapping[str, Sequence[str]]) -> Cluster:
        """With the settings that the role `discover` found. Before it has run, with this host's own."""
        found = variables.get("_discover_cluster", {}).get("settings", {})
        folder = variables.get("inventory_dir", None) or os.getcwd()

        def setting(name: str, default: str) -> str:
            return str(found[name] if name in found else variables.get(name, default))

        folders = (setting(f"{name}_dir", f"{folder}/{name}") for name in ("artifacts", "credentials"))
        return cls(groups, setting(ETCD_KIND, cls.etcd_kind), setting("cluster_name", cls.name), *folders)

    def __post_init__(self) -> None:
        _require_known(self.etcd_kind, "The inventory")

    def members(self, *groups: str) -> list[str]:
        return list(dict.fromkeys(host for name in groups for host in self.groups.get(name, ())))

    @property
    def control_planes(self) -> list[str]:
        return self.members(*CONTROL_PLANE_GROUPS)

    @property
    def nodes(self) -> list[str]:
        """Whatever runs a kubelet, the control planes first."""
        return self.members(*NODE_GROUPS)

    @property
    def has_etcd_in_pods(self) -> bool:
        return KINDS[self.etcd_kind].is_pod

    @property
    def etcd(self) -> list[str]:
        return self.control_planes if self.has_etcd_in_pods else self.members("etcd")

    @property
    def core(self) -> list[str]:
        """The hosts that hold the cluster's state."""
        return list(dict.fromkeys(self.control_planes + self.etcd))

    @property
    def hosts(self) -> list[str]:
        return self.members(*NODE_GROUPS, "etcd")

    @property
    def roles(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for role, hosts in (("control_plane", self.control_planes), ("etcd", self.etcd), ("node", self.nodes)):
            for host in hosts:
                found.setdefault(host, []).append(role)
        return found

    @property
    def own_backup_key(self) -> str:
        """It opens the snapshots that jobs take while backup_recipients is empty."""
        return f"{self.credentials_dir}/backup_identity.creds"

    def without(self, gone: Collection[str]) -> Cluster:
        groups = {name: [host for host in hosts if host not in gone] for name, hosts in self.groups.items()}
        return replace(self, groups=groups)

    def visits(self, limit: Collection[str], active: Sequence[str]) -> dict[str, list[str]]:
        """Which host of the run reaches which. Those that hold state are reached also when they are not in the run.

        `limit` is the play's hosts, and `active` those of them that have not dropped out.
        """
        wanted, present = {*limit, *self.control_planes, *self.members("etcd")}, set(active)
        visits: dict[str, list[str]] = {host: [] for host in active}
        carriers = cycle(active)
        for host in (host for host in self.hosts if host in wanted):
            visits[host if host in present else next(carriers)].append(host)
        return visits

    def layout(self, host: str, variables: Variables, paths: Collection[str] = PATHS) -> NodeLayout:
        """`variables` are that host's. A step for hosts with no facts yet names the `paths` that it needs."""
        given = {name: str(variables.get(PATHS[name], getattr(NodeLayout, name))) for name in paths}
        # docker is often set for the group etcd alone.
        kind = self.etcd_kind if self.has_etcd_in_pods else str(variables.get(ETCD_KIND, self.etcd_kind))
        _require_known(kind, host)
        has_events = boolean(as_read(EVENTS, variables.get(EVENTS, False))) and not self.has_etcd_in_pods
        address = str(variables.get("kubelet_healthz_bind_address", "127.0.0.1"))
        address = f"[{address}]" if ":" in address else address
        return NodeLayout(
            host=host,
            node=str(variables.get("kube_override_hostname", host) or ""),
            is_control_plane=host in self.control_planes,
            is_etcd=host in self.etcd,
            is_ipv4=boolean(variables.get("ipv4_stack", True)),
            kubelet_health=f"{address}:{variables.get('kubelet_healthz_port', 10248)}",
            etcd_kind=kind,
            etcd_events_dir=str(variables.get("etcd_events_data_dir", "/var/lib/etcd-events")) if has_events else "",
            etcd=variables.get("_layout_etcd", {}),
            **given,
        )


def _require_known(kind: str, owner: str) -> None:
    if kind not in KINDS:
        raise RefusalError(f"{owner} has {ETCD_KIND}: {kind}. Set it to one of {', '.join(KINDS)}.")
