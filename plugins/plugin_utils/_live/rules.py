"""Compares what a cluster was built with against the inventory. Kubespray would go ahead, and break it."""

from __future__ import annotations

import ipaddress
from collections.abc import Collection, Iterator, Mapping, Sequence
from shlex import quote
from typing import NamedTuple

from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._layout import CONTROLLER_MANAGER, NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.versions import numbers
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, some_names

# By a word in the name of its file in /etc/cni/net.d
PLUGINS = {
    "calico": "calico",
    "cilium": "cilium",
    "flannel": "flannel",
    "kuberouter": "kube-router",
    "kube-ovn": "kube-ovn",
}
_ANEW = "build a new cluster, and move the workloads"
WAYS = {
    "kube_service_addresses": f"Every Service would lose its address. To change it, {_ANEW}",
    "kube_pods_subnet": f"The nodes keep their ranges, and pods would be cut off. To change it, {_ANEW}",
    "kube_network_plugin": "Two plugins would share each node. To change it, follow the new one's guide to migration",
    "dns_domain": f"Names in pods and in tokens would stop working. It follows cluster_name. To change it, {_ANEW}",
    "etcd_deployment_type": f"A second, empty etcd would start. To change it, {_ANEW}",
    "etcd_data_dir": "etcd would start empty. To change it, move the folder on one stopped member at a time",
    "kube_version": "Kubernetes cannot go back, and upgrade_cluster.yml takes it one minor version at a time",
}
# Kubespray's variable for what is compared, where that is not the one that an operator sets
_DERIVED = {"kube_service_addresses": "kube_service_subnets", "kube_pods_subnet": "kube_pods_subnets"}


class Conflict(NamedTuple):
    variable: str
    live: str
    wanted: str


def questions(layout: NodeLayout, variables: Variables) -> Questions:
    """Only the lines that matter, since others may hold secrets."""
    names = [name for name in WAYS if layout.is_control_plane or name.startswith("etcd")]
    settings = {name: str(variables.get(_DERIVED.get(name, name), "")) for name in names}
    settings["etcd_deployment_type"] = layout.etcd_kind

    def lines(pattern: str, *paths: str) -> str:
        return f"grep -shE -e {quote(pattern)} {' '.join(map(quote, paths))}"

    commands = {
        "server": lines("--service-cluster-ip-range=|image:", layout.manifest()),
        "manager": lines("--cluster-cidr=", layout.manifest(CONTROLLER_MANAGER)),
        "domain": lines("^clusterDomain:", f"{layout.config_dir}/kubelet-config.yaml"),
        "plugins": f"ls {quote(layout.root)}/etc/cni/net.d",
        "pod": lines("--data-dir=", layout.manifest("etcd")),
        "environment": lines("^ETCD_DATA_DIR=", f"{layout.root}/etc/etcd.env"),
        "unit": lines("docker", layout.unit("etcd")),
    }
    return Questions(settings, {}, commands=commands)


def conflicts(host: Survey) -> Iterator[Conflict]:
    for name, live in _live(host.files).items():
        wanted = host.settings.get(name)
        if live and wanted and not _goes_with(name, live, wanted):
            yield Conflict(name, live, wanted)


def _live(files: Mapping[str, str]) -> dict[str, str]:
    in_pod = manifests.flag(files["pod"], "data-dir")
    on_host = files["environment"].strip().rpartition("=")[2].strip("\"'")
    found = {
        "etcd_deployment_type": "kubeadm" if in_pod else on_host and ("docker" if files["unit"] else "host"),
        "etcd_data_dir": in_pod or on_host,
    }
    if not files["server"]:
        return found
    names = [name for name in files["plugins"].split() if name.endswith((".conf", ".conflist"))]
    return found | {
        "kube_service_addresses": manifests.flag(files["server"], "service-cluster-ip-range"),
        "kube_pods_subnet": manifests.flag(files["manager"], "cluster-cidr"),
        "kube_network_plugin": ",".join(plugin for word, plugin in PLUGINS.items() if any(word in n for n in names)),
        "dns_domain": files["domain"].partition(":")[2].strip().strip("\"'"),
        "kube_version": manifests.version(files["server"]),
    }


def _goes_with(name: str, live: str, wanted: str) -> bool:
    if name == "kube_version":
        now, then = numbers(live), numbers(wanted)
        return len(now) < 3 or (now <= then and then[:2] <= (now[0], now[1] + 1))
    if name == "kube_network_plugin":  # with `cni`, `custom_cni` or `none`, the operator sees to it
        return wanted in live.split(",") or wanted not in (*PLUGINS.values(), "macvlan")
    if name in _DERIVED:
        return list(map(_network, live.split(","))) == list(map(_network, wanted.split(",")))
    return live.rstrip("/") == wanted.rstrip("/")


def _network(text: str) -> object:
    try:
        return ipaddress.ip_network(text.strip(), strict=False)
    except ValueError:
        return text


def judge(hosts: Sequence[Survey], allowed: Collection[str]) -> list[str]:
    """Returns the warnings. A host that did not answer is the key guard's to judge."""
    if unknown := sorted(set(allowed) - WAYS.keys()):
        raise RefusalError(
            f"live_guard_allow names {unknown[0]}. It takes only {', '.join(WAYS)}. Nothing was changed."
        )
    found: dict[Conflict, list[str]] = {}
    for host in (host for host in hosts if not host.fault):
        for conflict in conflicts(host):
            found.setdefault(conflict, []).append(host.name)
    texts = {
        one: f"{one.variable} is {one.wanted} in the inventory, but {one.live} on {some_names(names)}."
        for one, names in found.items()
    }
    if refused := [one for one in found if one.variable not in allowed]:
        reasons = " ".join(f"{texts[one]} {WAYS[one.variable]}." for one in refused)
        names = ",".join(dict.fromkeys(one.variable for one in refused))
        raise RefusalError(
            f"{reasons} Nothing was changed. Set it back, or, for a migration of your own, pass "
            f"-e live_guard_allow={names}."
        )
    return [f"{text} live_guard_allow lets that pass." for text in texts.values()]
