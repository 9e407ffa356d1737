"""What a node tells the plan. Of private keys, only a host that holds the cluster's state tells any."""

from __future__ import annotations

import os
import re
import time
from typing import Any, Collection, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import any_present, read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET
from ansible_collections.sprayguard.core.plugins.module_utils._pki import lineage, pem
from ansible_collections.sprayguard.core.plugins.module_utils._trust import tokens
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import DROP, TOKENS, Pair, depends_on
from ansible_collections.sprayguard.core.plugins.module_utils._trust.objects import Objects, name_of
from ansible_collections.sprayguard.core.plugins.module_utils._trust.places import Places, anchor_files
from ansible_collections.sprayguard.core.plugins.module_utils._trust.workloads import running


def survey(kit: Kit, places: Places, names: Collection[str]) -> dict[str, Any]:
    """`names` are the authorities that the job can replace."""
    layout, record = kit.layout, kit.record()
    is_core = layout.is_control_plane or layout.is_etcd
    anchors = {name: pem.blocks(read(path) or "") for name, path in anchor_files(layout).items() if name in names}
    known = [*(block for some in anchors.values() for block in some), *(record.anchors if record else ())]
    pairs = list(kit.pairs().values()) if record else []
    held = [*places.keys.values(), *(block for pair in pairs for block in pem.blocks(pair.old + pair.new))]
    signing = {block.key for block in known}

    certificates: dict[pem.Block, list[str]] = {}
    for path in places.texts:
        for block in places.blocks[path]:
            if block.label == pem.CERTIFICATE and depends_on(block, known):
                certificates.setdefault(block, []).append(path)

    def told(pair: Pair) -> dict[str, Any]:
        """Another host may hold the same credential, and must get the same new key."""
        old, new = pem.blocks(pair.old), pem.blocks(pair.new)
        return {**vars(pair), "old": old[0].text, "new": pem.joined(new if is_core else new[:1])}

    manifest = read(layout.manifest())
    return {
        "has_joined": any_present([layout.kubeconfig(KUBELET), *(one.settings_file for one in kinds.members(layout))]),
        "record": record.stored() if record else {},
        "is_unfinished": os.path.exists(layout.journal(kit.job)),
        "lineage": lineage.names(read(layout.lineage) or ""),
        "anchors": {name: pem.joined(some) for name, some in anchors.items()},
        "signing_keys": pem.joined(block for block in held if is_core and block.is_private and block.key in signing),
        "certificates": [
            {"pem": block.text, "paths": paths, "has_key": block.key in places.keys}
            for block, paths in certificates.items()
        ],
        "pairs": list(map(told, pairs)),
        "token_files": [
            path for path, text in places.texts.items() if path.startswith(places.cni_dir) and tokens.within(text)
        ],
        "server": manifests.server(manifest) if manifest else "",
        "hostname": os.uname().nodename,
        "now": time.time(),
    }


def look(kit: Kit, servers: Sequence[str], names: Collection[str]) -> dict[str, Any]:
    """What the first API server that is ready says."""
    layout, record, fault = kit.layout, kit.record(), "There is none."
    files = [path for name, path in anchor_files(layout).items() if name in names]
    old = record.dropped(DROP) if record else [block for path in files for block in pem.blocks(read(path) or "")[:1]]
    for server in servers:
        api = Objects(Kubectl.of_node(layout, server, 120))
        try:
            Kubectl.of_node(layout, server).raw("/readyz")
            view = {"nodes": list(map(name_of, api.items("/api/v1/nodes"))), "pods": list(map(vars, running(api)))}
            if TOKENS not in names:
                return {**view, "dependents": list(api.dependents(old))}
            stale = re.findall(r"(?m)^serviceaccount_stale_tokens_total (\S+)", api.admin.afresh().raw("/metrics"))
            copies = [f"each copy of the token in the Secret {name_of(item)}" for item in api.legacy_secrets()]
            return {**view, "dependents": copies, "stale_tokens": int(sum(map(float, stale)))}
        except KubectlError as error:
            fault = f"{server}: {error}"
    return {"fault": fault}
