"""Checks of the encryption config, and of whether Secrets can be read."""

from __future__ import annotations

from collections.abc import Iterator

from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import (
    CLUSTER,
    Observed,
    ObservedHost,
    Row,
    Status,
)


def encryption(cluster: Observed) -> Iterator[Row]:
    joined = list(cluster.joined(cluster.control_planes))
    if joined and not any(host.wanted["encrypt"] or _in_use(host) for host in joined):
        yield Row(CLUSTER, Status.SKIPPED, "kube_encrypt_secret_data is false")
        return
    for host in cluster.control_planes:
        yield cluster.absence(host) or _config(host)
    holders: dict[str, list[str]] = {}
    for host in joined:
        if meaning := host.seen["encryption"].get("meaning"):
            holders.setdefault(meaning, []).append(host.name)
    if len(holders) > 1:
        sides = "; ".join(f"{meaning} on {', '.join(names)}" for meaning, names in holders.items())
        detail = f"the configs differ: {sides}. Restart no API server, and keep a copy of each file"
        yield Row(CLUSTER, Status.FAILED, detail, lasting=True)


def _in_use(host: ObservedHost) -> bool:
    return "encryption-provider-config" in host.seen["flags"].get("kube-apiserver", {})


def _config(host: ObservedHost) -> Row:
    file = host.seen["encryption"]
    path = file["path"]
    if "error" in file:
        return Row(host.name, Status.UNKNOWN, f"{path}: {file['error']}", lasting=True)
    if "missing" in file:
        return Row(host.name, Status.FAILED, f"{path} is missing", lasting=True)
    if "kube-apiserver" not in host.seen["flags"]:
        return Row(host.name, Status.UNKNOWN, f"{file['meaning']}, but no API server is running")
    if not _in_use(host):
        detail = f"the API server runs without {path}; run upgrade_cluster.yml"
        return Row(host.name, Status.FAILED, detail, lasting=True)
    loaded = host.seen["api"]["loaded_encryption"]
    if "error" in loaded:
        return Row(host.name, Status.UNKNOWN, f"cannot tell which config is loaded: {loaded['error']}")
    if loaded["value"] is None:
        return Row(host.name, Status.OK, f"{file['meaning']}; this Kubernetes does not tell what it has loaded")
    if loaded["value"] != file["exact"]:
        detail = f"{path} is not the file that the API server loaded. If a key is gone, put it back before a restart"
        reloads = "encryption-provider-config-automatic-reload" in host.seen["flags"]["kube-apiserver"]
        return Row(host.name, Status.FAILED, detail, lasting=not reloads)
    return Row(host.name, Status.OK, f"{file['meaning']}, loaded")


def secrets(cluster: Observed) -> Iterator[Row]:
    for host in cluster.control_planes:
        if absence := cluster.absence(host):
            yield absence
            continue
        answer = host.seen["api"]["secrets"]
        if "error" in answer:
            yield Row(host.name, Status.FAILED, f"cannot be read: {answer['error']}")
        elif answer["value"]["listed"]:
            found = answer["value"]
            total = found["listed"] + found.get("unlisted", 0)
            among = f", chosen among the first {found['listed']}" if total > found["listed"] else ""
            yield Row(host.name, Status.OK, f"{found['read']} of {total} read from etcd{among}")
        else:
            yield Row(host.name, Status.OK, "the cluster holds none")
