"""What a backup takes from one host, and what it notes of it."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup import manifest, restore_record
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET, NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import ETCD_KIND, PATHS, Variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import key_name

HAS_EVENTS = "etcd_events_cluster_enabled"


def settings(layout: NodeLayout) -> dict[str, Any]:
    """By Kubespray's names. A restore compares them with the inventory."""
    found = {
        "is_control_plane": layout.is_control_plane,
        "is_etcd": layout.is_etcd,
        ETCD_KIND: layout.etcd_kind,
        HAS_EVENTS: bool(layout.etcd_events_dir),
        "etcd_data_dir": layout.etcd_data_dir,
        "kube_config_dir": layout.config_dir,
        "kube_cert_dir": layout.cert_dir,
        "bin_dir": layout.bin_dir,
    }
    found |= {"etcd_cert_dir": layout.etcd_cert_dir} if layout.etcd_cert_dir in kinds.member(layout).files else {}
    return found | ({"etcd_events_data_dir": layout.etcd_events_dir} if layout.etcd_events_dir else {})


def layout_of(host: str, entry: Mapping[str, Any]) -> NodeLayout:
    """From a host's `settings` in a backup."""
    paths = {name: entry[variable] for name, variable in PATHS.items() if variable in entry}
    roles = {name: entry[name] for name in ("is_control_plane", "is_etcd")}
    return NodeLayout(host=host, etcd_kind=entry[ETCD_KIND], **roles, **paths)


def questions(layout: NodeLayout, _variables: Variables) -> Questions:
    return Questions(settings(layout), manifest.identity_files(layout))


def identity(host: Survey) -> dict[str, str]:
    """A file that is too damaged to hold a key belongs to no cluster."""
    found = {}
    for name in manifest.IDENTITY:
        with contextlib.suppress(ValueError):
            found[name] = key_name(host.files.get(name, ""))
    return found


def roots(layout: NodeLayout) -> list[str]:
    found = kinds.member(layout).files + (kinds.member(layout, EVENTS).files if layout.etcd_events_dir else [])
    if layout.is_control_plane:
        found += [layout.config_dir, layout.cert_dir, layout.manifest_dir, layout.unit(KUBELET)]
        names = ("pki", "config.yaml", "instance-config.yaml", "kubeadm-flags.env")
        found += [*(f"{layout.kubelet_dir}/{name}" for name in names), layout.root_kubeconfig]
    return found


def skipped(layout: NodeLayout) -> list[str]:
    kubeadms_copies = f"{layout.config_dir}/tmp"
    ours = [layout.record(restore_record.NAME), layout.lineage, f"{layout.state_dir}/before-*"]
    return ["*~", "*.old", kubeadms_copies, *ours]
