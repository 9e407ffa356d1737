"""Every path, program and unit on one node. The controller makes it from the inventory, and hands it to modules."""

from __future__ import annotations

import os
from dataclasses import dataclass, field, fields
from typing import Any, Mapping

KUBEADM_DAYS = 365  # the life of its certificates
KUBELET, RUNTIME = "kubelet", "containerd"  # their units
API_SERVER, CONTROLLER_MANAGER = "kube-apiserver", "kube-controller-manager"
CONTROL_PLANE = (API_SERVER, CONTROLLER_MANAGER, "kube-scheduler")  # their static pods


@dataclass(frozen=True)
class NodeLayout:
    """The defaults are Kubespray's."""

    host: str = ""  # its name in the inventory
    node: str = ""  # its name in Kubernetes, if that is not its host name
    is_control_plane: bool = False
    is_etcd: bool = False
    is_ipv4: bool = True
    root: str = ""  # above the paths for which Kubespray has no variable
    bin_dir: str = "/usr/local/bin"
    config_dir: str = "/etc/kubernetes"
    cert_dir: str = "/etc/kubernetes/ssl"
    manifest_dir: str = "/etc/kubernetes/manifests"
    spool_dir: str = "/var/tmp"
    backup_node_dir: str = "/var/lib/sprayguard"
    lock_dir: str = "/run/sprayguard"
    kubelet_health: str = "127.0.0.1:10248"
    etcd_kind: str = "host"
    etcd_cert_dir: str = "/etc/ssl/etcd/ssl"
    etcd_data_dir: str = "/var/lib/etcd"
    etcd_events_dir: str = ""  # the data of a second etcd for events, if there is one
    etcd: Mapping[str, Any] = field(default_factory=dict)  # another `bin_dir`, `endpoint` or `tls` for etcdctl

    @classmethod
    def of(cls, params: Mapping[str, Any]) -> NodeLayout:
        """From a module's arguments: `layout`, and over it any that is named like a field."""
        given = {item.name: params[item.name] for item in fields(cls) if params.get(item.name) is not None}
        return cls(**{**(params.get("layout") or {}), **given})

    @property
    def node_name(self) -> str:
        """Only on the node itself."""
        return (self.node or os.uname().nodename).lower()

    def program(self, name: str) -> str:
        return f"{self.bin_dir}/{name}"

    def unit(self, name: str) -> str:
        return f"{self.root}/etc/systemd/system/{name}.service"

    def manifest(self, name: str = API_SERVER) -> str:
        return f"{self.manifest_dir}/{name}.yaml"

    def kubeconfig(self, name: str = "admin") -> str:
        return f"{self.config_dir}/{name}.conf"

    def record(self, name: str) -> str:
        """A job's note that it has begun."""
        return f"{self.state_dir}/{name}.json"

    def journal(self, name: str) -> str:
        return self.record(f"rollout-{name}")

    @property
    def state_dir(self) -> str:
        return f"{self.config_dir}/sprayguard"

    @property
    def backup_status(self) -> str:
        """How the scheduled backups stand."""
        return f"{self.backup_node_dir}/status.json"

    @property
    def own_bin_dir(self) -> str:
        """For the programs that Kubespray does not install."""
        return self.program("sprayguard")

    @property
    def lineage(self) -> str:
        """The names of all CAs and token keys that this cluster has had."""
        return self.record("known-keys")

    @property
    def kit_dir(self) -> str:
        """The old and the new keys, while a CA or the token key is being replaced."""
        return f"{self.state_dir}/trust"

    @property
    def ca(self) -> str:
        return f"{self.cert_dir}/ca.crt"

    @property
    def ca_key(self) -> str:
        return f"{self.cert_dir}/ca.key"

    @property
    def encryption_config(self) -> str:
        return f"{self.cert_dir}/secrets_encryption.yaml"

    @property
    def kubeadm_config(self) -> str:
        return f"{self.config_dir}/kubeadm-config.yaml"

    @property
    def kubelet_dir(self) -> str:
        return f"{self.root}/var/lib/kubelet"

    @property
    def root_kubeconfig(self) -> str:
        return f"{self.root}/root/.kube/config"
