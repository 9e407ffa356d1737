"""Which certificates a host may have."""

from __future__ import annotations

from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET, NodeLayout

_BY_KUBEADM = ("apiserver", "apiserver-kubelet-client", "front-proxy-client")
_KUBECONFIGS = ("admin", "super-admin", "controller-manager", "scheduler")


def authorities(layout: NodeLayout) -> dict[str, tuple[str, str]]:
    """The certificate and the key of each CA that signs what kubeadm does not renew."""
    etcd = kinds.member(layout).certificates
    return {"kubernetes": (layout.ca, layout.ca_key), "etcd": (etcd.ca, etcd.ca_key)}


def options(layout: NodeLayout) -> dict[str, Any]:
    """Those of the module renewal_survey."""
    etcd = kinds.member(layout).certificates
    by_kubeadm = [*(f"{layout.cert_dir}/{name}.crt" for name in _BY_KUBEADM), *map(layout.kubeconfig, _KUBECONFIGS)]
    files = {
        "ca": [layout.ca, f"{layout.cert_dir}/front-proxy-ca.crt", etcd.ca],
        "etcd": etcd.held,
        "kubelet": [f"{layout.kubelet_dir}/pki/kubelet-client-current.pem", layout.kubeconfig(KUBELET)],
        "kubeadm": by_kubeadm if layout.is_control_plane else [],
        "copy": [layout.root_kubeconfig] if layout.is_control_plane else [],
    }
    signers = {name: key for name, (__, key) in authorities(layout).items()}
    return {
        "files": files,
        "signers": signers,
        "manifest": layout.manifest(),
        "journal": layout.journal("certificates"),
    }


def from_inventory(layout: NodeLayout) -> dict[str, Any]:
    """What the plan must know of a host, and cannot take its word for."""
    return {
        "node": layout.node,
        "is_core": layout.is_control_plane or layout.is_etcd,
        "authorities": {name: path for name, (path, __) in authorities(layout).items()},
        "etcd_client": kinds.member(layout).certificates.client_name,
    }
