"""What names a control plane or a member of etcd by its address. Kubespray leaves all of it as it was."""

from __future__ import annotations

import functools
import ipaddress
import json
import re
from typing import Collection, Mapping, Sequence
from urllib.parse import urlsplit

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._layout import (
    API_SERVER,
    CONTROL_PLANE,
    KUBELET,
    NodeLayout,
)
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File

_ADDRESS = re.compile(r"""^(\s*(?:server|controlPlaneEndpoint): *["']?(?:https://)?)([^\s"']+)""", re.MULTILINE)
_READERS = {"admin": "", "super-admin": "", KUBELET: KUBELET}
_READERS.update({name[len("kube-") :]: name for name in CONTROL_PLANE[1:]})


def _is_lost(address: str, kept: Collection[str]) -> bool:
    """A name is a load balancer's."""
    host = urlsplit(f"//{address}").hostname or ""
    try:
        return not ipaddress.ip_address(host).is_loopback and host not in kept
    except ValueError:
        return False


def repointed(text: str, kept: Collection[str], server: str) -> str:
    """`kept` are the addresses that still lead to an API server."""
    own = urlsplit(server).netloc
    return _ADDRESS.sub(lambda found: found[1] + own if _is_lost(found[2], kept) else found[0], text)


def kubeconfigs(layout: NodeLayout, kept: Collection[str], server: str) -> list[File]:
    readers = {layout.root_kubeconfig: "", **{layout.kubeconfig(name): reader for name, reader in _READERS.items()}}
    texts = {path: read(path) for path in readers}
    return [File(path, repointed(text, kept, server), readers[path]) for path, text in texts.items() if text]


def revive(components: Components, timeout: int) -> None:
    """While etcd was away, the kubelet has come to wait minutes between two starts of the API server."""
    is_ready = functools.partial(components.require_ready, components.server)
    try:
        persist(is_ready, 10)
    except NodeError:
        for name in CONTROL_PLANE:
            components.restart(name)
        persist(is_ready, timeout)


def forget(kubectl: Kubectl, nodes: Sequence[str], kept: Collection[str], server: str) -> None:
    """kubeadm reads these two ConfigMaps when it joins a node, and finds etcd's members by their pods."""
    for namespace, name in (("kube-public", "cluster-info"), ("kube-system", "kubeadm-config")):
        data = kubectl.afresh().get(f"/api/v1/namespaces/{namespace}/configmaps/{name}")["data"]
        if changes := {key: new for key, text in data.items() if (new := repointed(text, kept, server)) != text}:
            patch = ("--type=merge", "--patch-file=/dev/stdin")
            kubectl.afresh().run(
                "patch", "configmap", name, f"--namespace={namespace}", *patch, stdin=json.dumps({"data": changes})
            )
    for node in nodes:
        kubectl.afresh().run("delete", "node", "--ignore-not-found", "--", node)
        own = f"--field-selector=spec.nodeName={node}", "--selector=tier=control-plane"
        kubectl.afresh().run("delete", "pods", "--namespace=kube-system", *own, "--force", "--wait=false")


def etcd_flags(layout: NodeLayout, wanted: Mapping[str, str]) -> list[File]:
    """The API server's manifest with these lists of members. Their order does not count."""
    manifest = read(layout.manifest()) or ""
    for name, value in wanted.items():
        old = manifests.flag(manifest, name)
        if set(re.split("[,;#]", old)) != set(re.split("[,;#]", value)):
            manifest = manifest.replace(f"--{name}={old}", f"--{name}={value}")
    return [File(layout.manifest(), manifest, API_SERVER, watched=True)]
