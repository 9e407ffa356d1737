"""What a host that has been part of the cluster says of itself and of the others."""

from __future__ import annotations

import contextlib
import json
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl, EtcdError
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EtcdMember
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components

CONTROL_PLANES = "node-role.kubernetes.io/control-plane"


def _answers(own: Etcdctl, peer: dict[str, Any]) -> bool:
    with contextlib.suppress(EtcdError):
        for url in peer.get("clientURLs", [])[:1]:  # one that has never started has none
            Etcdctl(own.bin_dir, url, own.tls, 3).require_quorum()
            return True
    return False


def etcd(member: EtcdMember) -> dict[str, Any]:
    """As far as it answers. Only one that has a quorum lists its `peers`."""
    found: dict[str, Any] = {}
    with contextlib.suppress(EtcdError):
        etcdctl = member.etcdctl(5)
        header = json.loads(etcdctl.run("endpoint", "status", "--write-out=json"))[0]["Status"]["header"]
        found.update(id=f"{header['member_id']:x}", revision=header["revision"])
        etcdctl.require_quorum()
        listed = json.loads(etcdctl.run("member", "list", "--write-out=json"))["members"]
        found["peers"] = [
            {"id": f"{peer['ID']:x}", "url": peer["peerURLs"][0], "answers": _answers(etcdctl, peer)} for peer in listed
        ]
    return found


def _is_ready(node: dict[str, Any]) -> bool:
    return any((item["type"], item["status"]) == ("Ready", "True") for item in node["status"].get("conditions", ()))


def look(layout: NodeLayout) -> dict[str, Any]:
    found: dict[str, Any] = {"members": {member.cluster: etcd(member) for member in kinds.members(layout)}}
    components = Components.of(layout)
    if layout.is_control_plane and components.server:
        found["server"] = components.server
        with contextlib.suppress(NodeError):
            components.require_ready(components.server)
            nodes = Kubectl.of_node(layout, components.server).items("/api/v1/nodes", labelSelector=CONTROL_PLANES)
            found["nodes"] = {node["metadata"]["name"]: _is_ready(node) for node in nodes}
    return found
