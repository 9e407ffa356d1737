"""Where a node holds certificates and keys. They are known by their content, so that every copy is found."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import CLUSTER, ETCD, FRONT_PROXY, TOKENS

LARGEST = 1 << 20
# Kubespray's copy of etcd's CA in each system's trust store, and the command that reads it
STORES = {
    "/usr/local/share/ca-certificates/etcd-ca.crt": ("update-ca-certificates", "--fresh"),
    "/etc/pki/ca-trust/source/anchors/etcd-ca.crt": ("update-ca-trust", "extract"),
    "/etc/ssl/certs/etcd-ca.pem": ("update-ca-certificates",),
    "/etc/pki/trust/anchors/etcd-ca.pem": ("update-ca-certificates",),
}
# Kubespray's and Ansible's spare copies, a killed write's draft, and the certificates that a kubelet had before
_SPARE = re.compile(r"(\.old|~|/\.[^/]+|/kubelet-(client|server)-\d[\d-]+\.pem)$")


def anchor_files(layout: NodeLayout) -> dict[str, str]:
    return {
        CLUSTER: layout.ca,
        FRONT_PROXY: f"{layout.cert_dir}/front-proxy-ca.crt",
        ETCD: kinds.member(layout).certificates.ca,
        TOKENS: f"{layout.cert_dir}/sa.pub",
    }


def signer_file(layout: NodeLayout) -> str:
    """The controller manager signs with this while ca.crt holds two CAs, which it would refuse."""
    return f"{layout.cert_dir}/rotating-ca.pem"


@dataclass
class Places:
    """It reads each file once. Paths have their links resolved."""

    layout: NodeLayout
    plugin_dirs: Sequence[str] = ()  # where a network plugin keeps its copies

    @property
    def kubelet_dir(self) -> str:
        return os.path.realpath(f"{self.layout.kubelet_dir}/pki")

    @property
    def cni_dir(self) -> str:
        return f"{self.layout.root}/etc/cni/net.d"

    @property
    def stores(self) -> dict[str, Sequence[str]]:
        return {self.layout.root + path: run for path, run in STORES.items() if os.path.isfile(self.layout.root + path)}

    @cached_property
    def texts(self) -> dict[str, str]:
        """Of the files that are in use."""
        return {path: text for path, text in self._all.items() if not self._is_spare(path) and not self._is_ours(path)}

    @cached_property
    def spare(self) -> dict[str, str]:
        return {path: text for path, text in self._all.items() if self._is_spare(path) and not self._is_ours(path)}

    @cached_property
    def blocks(self) -> dict[str, list[pem.Block]]:
        """Of every file, in use or not."""
        return {path: pem.blocks(text) for path, text in self._all.items()}

    @cached_property
    def keys(self) -> dict[bytes, pem.Block]:
        """The private ones that are in use."""
        return {
            block.key: block for path in self.texts for block in self.blocks[path] if block.is_private and block.key
        }

    @cached_property
    def _all(self) -> dict[str, str]:
        found = {}
        for path in sorted(set(map(os.path.realpath, self._paths()))):
            if os.path.isfile(path) and os.path.getsize(path) <= LARGEST:
                found[path] = read(path) or ""
        return found

    def _paths(self) -> Iterator[str]:
        layout = self.layout
        folders = layout.config_dir, layout.cert_dir, layout.etcd_cert_dir, self.kubelet_dir, self.cni_dir
        for root in (*folders, os.path.dirname(layout.root_kubeconfig), *self.plugin_dirs):
            for folder, below, names in os.walk(root):
                below[:] = [name for name in below if name != "cache"]  # kubectl's
                yield from (os.path.join(folder, name) for name in names)
        yield from (layout.root_kubeconfig, *self.stores)

    @cached_property
    def _linked(self) -> set[str]:
        return {os.path.realpath(path) for path in self._paths() if os.path.islink(path)}

    def _is_spare(self, path: str) -> bool:
        is_kubeadms = path.startswith(os.path.realpath(self.layout.config_dir) + "/tmp/")
        return (is_kubeadms or bool(_SPARE.search(path))) and path not in self._linked

    def _is_ours(self, path: str) -> bool:
        is_signer = path == os.path.realpath(signer_file(self.layout))
        return is_signer or path.startswith(os.path.realpath(self.layout.state_dir) + "/")
