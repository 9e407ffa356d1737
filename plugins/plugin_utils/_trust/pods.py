"""Which pods a rotation restarts: once what is trusted has changed, and once the clients have."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    CLUSTER,
    depends_on,
)
from ansible_collections.sprayguard.core.plugins.module_utils._trust.workloads import Choice
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import (
    Seen,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.state import Rotation
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import TOKEN_JOB, Wishes

_STORES = {"/etc/ssl/certs", "/usr/local/share/ca-certificates"}  # mounted for the public CAs in them


def choices(wishes: Wishes, rotation: Rotation, hosts: Sequence[Seen]) -> dict[str, Choice]:
    def choice(kinds: Sequence[str], files: Callable[[Seen], Iterable[str]]) -> Choice:
        reads = {host.node: [*kinds, *_mounts(files(host))] for host in hosts}
        return Choice(reads, wishes.restart_pods, wishes.keep_pods)

    def certificates(host: Seen, *, with_cas: bool = False) -> Iterator[str]:
        anchors = rotation.records[host.name].anchors
        for held in host.certificates:
            if depends_on(held.block, anchors) and (with_cas or held.block not in anchors):
                yield from held.paths

    if wishes.job == TOKEN_JOB:
        return {"clients": choice(["legacy_token"], lambda host: host.token_files)}
    kinds = ["ca"] if any(CLUSTER in record.authorities for record in rotation.records.values()) else []
    return {"trust": choice(kinds, lambda host: certificates(host, with_cas=True)), "clients": choice([], certificates)}


def _mounts(files: Iterable[str]) -> list[str]:
    """Each file, its folder, and the network plugin's. A pod that mounts more, such as an exporter, reads none."""
    found = {part for path in files for part in (path, os.path.dirname(path), re.sub(r"(/net\.d)/.*", r"\1", path))}
    return sorted(found - _STORES)
