"""The ways in which Kubespray runs etcd. Nothing else on a node tells them apart."""

from __future__ import annotations

import os
import re

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.drop_in import DropIn
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import (
    EVENTS,
    MAIN,
    Certificates,
    EtcdMember,
    Peer,
)
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBEADM_DAYS, KUBELET, NodeLayout

_PEER_SETTINGS = ("name", "initial-advertise-peer-urls", "listen-peer-urls", "wal-dir")


class NativeEtcd(EtcdMember):
    """A program that systemd starts."""

    is_native = True

    @property
    def unit(self) -> str:
        return self.name

    @property
    def drop_in(self) -> DropIn:
        return DropIn(self.layout.root, self.unit)

    @property
    def settings_file(self) -> str:
        return self.drop_in.settings

    @property
    def files(self) -> list[str]:
        return [self.layout.etcd_cert_dir, self.settings_file, self.drop_in.service, self.drop_in.folder]

    @property
    def certificates(self) -> Certificates:
        folder, host, uses = self.layout.etcd_cert_dir, self.layout.host, ("member", "admin", "node")
        return Certificates(
            ca=f"{folder}/ca.pem",
            ca_key=f"{folder}/ca-key.pem",
            admin=(f"{folder}/admin-{host}.pem", f"{folder}/admin-{host}-key.pem"),
            served=f"{folder}/member-{host}.pem",
            own=[f"{folder}/{use}-{host}.pem" for use in uses],
            held=[f"{folder}/{use}-*.pem" for use in uses],
            client_name=f"etcd-node-{host.partition('.')[0]}",
        )

    @property
    def log_command(self) -> str:
        return f"journalctl -u {self.unit}"

    def peer(self, settings: str) -> Peer:
        found = dict(re.findall(r"""^\s*ETCD_(\w+)=["']?(.*?)["']?\s*$""", settings, re.MULTILINE))
        return Peer(*(found.get(name.upper().replace("-", "_"), "") for name in _PEER_SETTINGS))

    def stop(self) -> None:
        self.host.stop_unit(self.unit)

    def start(self) -> None:
        self.host.start_unit(self.unit)

    def take_up_certificates(self) -> bool:
        """Under the hardening profile it works from copies."""
        has_copies = os.path.exists(self.drop_in.script) and os.path.isdir(self.drop_in.copies)
        return has_copies and bool(run(*self.drop_in.refresh_command))


class DockerEtcd(NativeEtcd):
    """The same units, but what they start is a script that runs a container."""

    is_native = False

    @property
    def files(self) -> list[str]:
        return [*super().files, self.layout.program(self.unit)]


class PodEtcd(EtcdMember):
    """kubeadm's static pod."""

    is_pod = True

    @property
    def settings_file(self) -> str:
        return self.layout.manifest("etcd")

    @property
    def files(self) -> list[str]:
        return []

    @property
    def certificates(self) -> Certificates:
        folder = f"{self.layout.cert_dir}/etcd"
        own = [f"{folder}/{use}.crt" for use in ("server", "peer", "healthcheck-client")]
        own.append(f"{self.layout.cert_dir}/apiserver-etcd-client.crt")
        admin = f"{folder}/server.crt", f"{folder}/server.key"
        return Certificates(
            f"{folder}/ca.crt", f"{folder}/ca.key", admin, own[0], own, own, "kube-apiserver-etcd-client", KUBEADM_DAYS
        )

    @property
    def log_command(self) -> str:
        return "crictl logs $(crictl ps --all --latest --quiet --name etcd)"

    @property
    def loopback(self) -> str:
        return "127.0.0.1" if self.layout.is_ipv4 else "[::1]"

    def peer(self, settings: str) -> Peer:
        return Peer(*(manifests.flag(settings, name) for name in _PEER_SETTINGS))

    def stop(self) -> None:
        self.host.stop_unit(KUBELET)
        self.host.stop_pod("etcd")

    def start(self) -> None:
        self.host.start_unit(KUBELET)

    def _restart(self) -> None:
        self.host.stop_pod(self.name)


KINDS: dict[str, type[EtcdMember]] = {"host": NativeEtcd, "docker": DockerEtcd, "kubeadm": PodEtcd}


def member(layout: NodeLayout, cluster: str = MAIN) -> EtcdMember:
    return KINDS[layout.etcd_kind](layout, cluster)


def certificate_files(layout: NodeLayout) -> list[str]:
    """Patterns of all that this host may have, of Kubernetes and of etcd."""
    own = member(layout).certificates
    kubeconfigs = map(layout.kubeconfig, ("admin", "super-admin", "controller-manager", "scheduler", "kubelet"))
    kubelets = (f"{layout.kubelet_dir}/pki/kubelet-{use}-current.pem" for use in ("client", "server"))
    return [f"{layout.cert_dir}/*.crt", *kubeconfigs, own.ca, *own.own, *kubelets]


def members(layout: NodeLayout) -> list[EtcdMember]:
    """Those that run on this host."""
    clusters = [MAIN, EVENTS] if layout.etcd_events_dir else [MAIN]
    return [member(layout, cluster) for cluster in clusters if layout.is_etcd]
