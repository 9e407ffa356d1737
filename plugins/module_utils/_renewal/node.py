"""Renewing one node's Kubernetes certificates, and checking that it then uses them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._layout import API_SERVER, KUBELET, NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._pki.served import require_served
from ansible_collections.sprayguard.core.plugins.module_utils._renewal import renewal
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File

READERS = {
    "admin.conf": "",
    "super-admin.conf": "",
    "controller-manager.conf": "kube-controller-manager",
    "scheduler.conf": "kube-scheduler",
}


@dataclass
class NodeRenewal:
    layout: NodeLayout
    kubeadm: Sequence[str]  # names for `kubeadm certs renew`
    kubelet: Sequence[str]  # files with the kubelet's certificate
    copies: Sequence[str]  # further kubeconfigs
    renewed: Mapping[str, str]  # as `pem.swap` takes them, for what kubeadm does not manage

    def files(self, scratch: str) -> list[File]:
        made = renewal.by_kubeadm(self.kubeadm, Host(self.layout), scratch) if self.kubeadm else {}
        files = [File(path, text, READERS.get(os.path.basename(path), API_SERVER)) for path, text in made.items()]
        for path in map(os.path.realpath, self.kubelet):
            files.append(File(path, pem.swap(read(path) or "", self.renewed), KUBELET))
        admin = self.layout.kubeconfig()
        for path in filter(os.path.exists, map(os.path.realpath, self.copies)):
            text = renewal.follow(read(path) or "", read(admin) or "", made.get(admin, ""))
            files += [File(path, pem.swap(text, self.renewed))] if path != os.path.realpath(admin) else []
        return files

    def require_in_use(self, server: str) -> None:
        require_served(server, f"{self.layout.cert_dir}/apiserver.crt", self.layout.ca)
        for name in filter(READERS.__contains__, self.kubeadm):
            Kubectl.of_node(self.layout, server, user=name.partition(".")[0]).raw("/api")
