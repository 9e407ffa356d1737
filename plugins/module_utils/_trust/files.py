"""The files that differ on a node from what a level asks for, and the components that must then be restarted."""

from __future__ import annotations

import json
import os
import re
from dataclasses import replace
from typing import Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._layout import (
    CONTROL_PLANE,
    CONTROLLER_MANAGER,
    KUBELET,
    NodeLayout,
)
from ansible_collections.sprayguard.core.plugins.module_utils._pki import pem
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.rollout import File
from ansible_collections.sprayguard.core.plugins.module_utils._trust.kit import Kit
from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    CLIENTS,
    CLUSTER,
    DROP,
    START,
    Pair,
    Record,
    depends_on,
)
from ansible_collections.sprayguard.core.plugins.module_utils._trust.places import Places, signer_file

_SIGNING = re.compile(r"""(--cluster-signing-(?:[\w-]+-)?(cert|key)-file=)([^\s"']+)""")


def wanted(kit: Kit, places: Places, level: int) -> list[File]:
    """The record comes first, so that it never tells a lower level than any file has."""
    record, pairs = kit.required(), list(kit.pairs().values())
    convert = record.converter(level, pairs)
    texts = {path: convert(text) for path, text in places.texts.items()}
    for path in (path for path in texts if path.startswith(places.kubelet_dir + "/")):
        if any(depends_on(block, record.dropped(level)) for block in pem.blocks(texts[path])):
            raise NodeError(f"the kubelet has renewed {path} meanwhile, under the CA that is dropped. Run this again")
    files = [File(path, text) for path, text in texts.items() if text != places.texts[path]]
    signing = _signing(kit.layout, record, pairs, level) if CLUSTER in record.authorities else ()
    return [File(kit.path, json.dumps(replace(record, level=level).stored())), *files, *signing]


def _signing(layout: NodeLayout, record: Record, pairs: Sequence[Pair], level: int) -> Iterator[File]:
    """Certificates that are asked for come from the new CA as soon as the clients move."""
    path, signer, is_over = layout.manifest(CONTROLLER_MANAGER), signer_file(layout), level in (START, DROP)
    usual, old = {"cert": layout.ca, "key": layout.ca_key}, read(path) or ""

    def point(found: re.Match[str]) -> str:
        if is_over:
            return found[1] + usual[found[2]] if found[3] == signer else found[0]
        return found[1] + signer if os.path.realpath(found[3]) == os.path.realpath(usual[found[2]]) else found[0]

    new = _SIGNING.sub(point, old)
    if signer in new:
        ca = next((pair for pair in pairs if pem.blocks(pair.new)[0] == record.authorities[CLUSTER].new), None)
        if not ca or not any(block.is_private for block in pem.blocks(ca.new)):
            raise NodeError(f"{path} names {layout.ca_key}, which is not there. Copy it from another control plane")
        yield File(signer, ca.new if level >= CLIENTS else ca.old)
    if new != old:
        yield File(path, new, CONTROLLER_MANAGER, watched=True)


def readers(places: Places, changes: Sequence[File]) -> set[str]:
    """etcd reads its own certificate anew for each connection, and does not mind the order of its CAs."""
    layout, texts = places.layout, {os.path.realpath(file.path): file.content for file in changes}
    paths, reads = set(texts), {}
    for member in kinds.members(layout):
        ca = os.path.realpath(member.certificates.ca)
        if set(pem.blocks(texts.get(ca, ""))) != set(places.blocks.get(ca, ())):
            reads[member.name] = [ca]
    for name in CONTROL_PLANE:
        reads[name] = [flag.partition("=")[2] for flag in manifests.flags(read(layout.manifest(name)) or "")]
    if os.path.exists(layout.kubeconfig(KUBELET)):
        reads[KUBELET] = [layout.kubeconfig(KUBELET), layout.ca]
        reads[KUBELET] += [path for path in paths if path.startswith(places.kubelet_dir + "/")]
    return {name for name, files in reads.items() if paths & {os.path.realpath(file) for file in files if file}}
