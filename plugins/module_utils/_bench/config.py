"""Tells kube-bench where Kubespray puts things. Its checks stay as they are."""

from __future__ import annotations

import os
import re
from typing import Any, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import Process

BENCHMARK = "cis-1.12"
TARGETS = ("master", "etcd", "controlplane", "node", "policies")
ETCD_FILE_CHECKS = ("1.1.7", "1.1.8", "1.1.11", "1.1.12")  # filed under the control plane, but true of etcd's hosts
PROXY_METRICS_CHECK = "4.3.1"
_PLAIN_PATH = re.compile(r"/[\w./@+:-]*", re.ASCII)


class ScanError(Exception):
    pass


def locate(paths: Mapping[str, str], processes: Mapping[str, Process]) -> dict[str, str]:
    """The inventory's paths, with what the running processes really read in their place."""
    found = dict(paths, proxy_config="/nonexistent", proxy_kubeconfig="/nonexistent")
    if "kubelet" in processes:
        for name in ("config", "kubeconfig"):
            found[f"kubelet_{name}"] = processes["kubelet"].flag(name, paths[f"kubelet_{name}"])
    proxy = processes.get("kube-proxy")
    if proxy and proxy.flag("config"):
        # Both come from a ConfigMap, whose files are links into ..data. `stat` would show a link's mode.
        found["proxy_config"] = proxy.root + proxy.flag("config")
        found["proxy_kubeconfig"] = f"{os.path.dirname(found['proxy_config'])}/..data/kubeconfig.conf"
    for path in found.values():
        if not _PLAIN_PATH.fullmatch(path):
            raise ScanError(f"kube-bench puts paths into shell commands unquoted, so it cannot be given {path!r}")
    return found


def configuration(paths: Mapping[str, str], proxy_file: str) -> dict[str, Any]:
    """One path for each thing and no candidates, so that a stale file elsewhere cannot pass in its place."""

    def component(*programs: str, **files: str) -> dict[str, Any]:
        # If a mandatory program is down, kube-bench forgets the names of all the others too.
        return {"optional": True, "bins": programs, **{f"default{kind}": path for kind, path in files.items()}}

    def section(**components: Any) -> dict[str, Any]:
        return {"components": list(components), **components}

    manifests, folder = paths["manifests"], paths["config_dir"]
    apiserver = component("kube-apiserver", conf=f"{manifests}/kube-apiserver.yaml")
    etcd = component("etcd", conf=paths["etcd_config"], datadir=paths["etcd_data"])
    kubelet = component(
        "kubelet",
        conf=paths["kubelet_config"],
        svc=paths["kubelet_service"],
        kubeconfig=paths["kubelet_kubeconfig"],
        cafile=paths["ca"],
    )
    scheduler = component(
        "kube-scheduler", conf=f"{manifests}/kube-scheduler.yaml", kubeconfig=f"{folder}/scheduler.conf"
    )
    manager = component(
        "kube-controller-manager",
        "kube-controller",  # the kernel keeps 15 characters of a name
        conf=f"{manifests}/kube-controller-manager.yaml",
        kubeconfig=f"{folder}/controller-manager.conf",
    )
    return {
        "master": section(
            apiserver=apiserver, scheduler=scheduler, controllermanager=manager, etcd=etcd, kubelet=kubelet
        ),
        "etcd": section(etcd=etcd),
        "controlplane": section(apiserver=apiserver),
        "node": section(kubelet=kubelet, proxy=component("kube-proxy", conf=proxy_file, kubeconfig=proxy_file)),
        "policies": section(),
        "target_mapping": {BENCHMARK: TARGETS},
    }
