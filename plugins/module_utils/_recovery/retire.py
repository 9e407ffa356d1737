"""Puts aside what a damaged host has of the cluster, so that Kubespray joins it as a new one. Nothing is deleted."""

from __future__ import annotations

import glob
import os
import shutil
from typing import Collection

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.host import Host
from ansible_collections.sprayguard.core.plugins.module_utils._layout import CONTROL_PLANE, KUBELET, NodeLayout

PLANE = "control_plane"  # one of a host's parts; the others are its etcd clusters


def _move(paths: Collection[str], folder: str) -> None:
    for path in filter(os.path.lexists, paths):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        shutil.move(path, f"{folder}/{os.path.basename(path)}")


def _inside(folder: str, pattern: str = "*") -> list[str]:
    return glob.glob(f"{glob.escape(folder)}/{pattern}")


def retire(layout: NodeLayout, parts: Collection[str], attempt: str) -> None:
    """etcd's data goes beside its folder, since kubeadm wants that empty."""
    host, aside = Host(layout), f"before-recovery-{attempt}"
    if PLANE in parts:
        host.stop_unit(KUBELET)
        for name in CONTROL_PLANE:
            host.stop_pod(name)
    for member in (member for member in kinds.members(layout) if member.cluster in parts):
        member.stop()
        data = [path for path in _inside(member.data_dir) if not path.endswith("/lost+found")]
        _move(data, f"{member.data_dir.rstrip('/')}-{aside}")
    if PLANE in parts:
        folder = f"{layout.state_dir}/{aside}"
        _move([f"{layout.kubelet_dir}/config.yaml", f"{layout.kubelet_dir}/pki"], f"{folder}/kubelet")
        _move(_inside(layout.cert_dir), f"{folder}/ssl")
        _move(_inside(layout.config_dir, "*.conf"), folder)
        _move([layout.manifest(name) for name in ("etcd", *CONTROL_PLANE)], f"{folder}/manifests")
    os.sync()
