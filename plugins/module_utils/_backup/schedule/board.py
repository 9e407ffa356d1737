"""The few keys in etcd through which the hosts agree on who makes a backup, and hand their files to that one."""

from __future__ import annotations

import contextlib
import json
import subprocess
from typing import Any, Iterator

from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import Settings
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl, EtcdError
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests

STATE, PARTS = "/sprayguard/backup/v1/state/", "/sprayguard/backup/v1/parts/"
CLAIM, DONE, SENT = "claim", "done", "sent/"
LEASE_SECONDS = 30
CHUNK = 512 << 10  # etcd takes 1.5 MB at once


def endpoints(settings: Settings, cluster: str = MAIN) -> list[Etcdctl]:
    """One for each member that this host's API server uses. A host that has only etcd asks its own."""
    layout = settings.layout
    if not layout.is_control_plane:
        return [kinds.member(layout, cluster).etcdctl()]
    manifest = read(layout.manifest()) or ""
    flags = {name: manifests.flag(manifest, f"etcd-{name}") for name in ("servers", "cafile", "certfile", "keyfile")}
    if not flags["servers"]:
        raise NodeError(f"{layout.manifest()} names no etcd")
    urls = flags["servers"].split(",")
    if cluster == EVENTS:
        overrides = manifests.flag(manifest, "etcd-servers-overrides").split(",")
        urls = next((item.partition("#")[2].split(";") for item in overrides if item.startswith("/events#")), [])
    tls = {"cacert": flags["cafile"], "cert": flags["certfile"], "key": flags["keyfile"]}
    return [Etcdctl(layout.bin_dir if layout.is_etcd else settings.bin_dir, url, tls) for url in urls]


class Board:
    """All but DONE hang on the maker's lease, and so go when it ends or dies."""

    def __init__(self, settings: Settings) -> None:
        members = endpoints(settings)
        self._etcd = Etcdctl(members[0].bin_dir, ",".join(member.endpoint for member in members), members[0].tls)

    def state(self) -> dict[str, Any]:
        found = {}
        for key, value in self._etcd.stored(STATE):
            with contextlib.suppress(ValueError):
                found[key[len(STATE) :]] = json.loads(value)
        return found

    def note(self, key: str, value: Any, lease: str = "0") -> None:
        self._etcd.run("put", f"--lease={lease}", STATE + key, stdin=json.dumps(value))

    @contextlib.contextmanager
    def claimed(self, claim: dict[str, str]) -> Iterator[str]:
        """Gives the lease, or "" if another host was first."""
        lease = self._etcd.run("lease", "grant", str(LEASE_SECONDS)).split()[1]
        put = f"put --lease={lease} {STATE}{CLAIM} {json.dumps(json.dumps({**claim, 'lease': lease}))}"
        try:
            is_ours = self._etcd.run("txn", stdin=f'create("{STATE}{CLAIM}") = "0"\n\n{put}\n\n\n').startswith(
                "SUCCESS"
            )
            with self._etcd.started("lease", "keep-alive", lease, stdout=subprocess.DEVNULL):
                yield lease if is_ours else ""
        finally:
            with contextlib.suppress(EtcdError):  # it runs out by itself
                self._etcd.run("lease", "revoke", lease)

    def send(self, host: str, lease: str, answer: dict[str, Any], text: str = "") -> None:
        for start in range(0, len(text), CHUNK):
            self._etcd.run("put", f"--lease={lease}", f"{PARTS}{host}/{start:010}", stdin=text[start : start + CHUNK])
        self.note(SENT + host, answer, lease)

    def part(self, host: str) -> bytes:
        return b"".join(value for __, value in self._etcd.stored(f"{PARTS}{host}/"))
