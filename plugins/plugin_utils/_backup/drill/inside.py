"""The first process of the sandbox. When it ends, the kernel ends the others, and frees the files."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import secrets
import socket
import struct
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup.host_files import SNAPSHOTS
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import snapshots
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl
from ansible_collections.sprayguard.core.plugins.module_utils._etcd.member import EVENTS, MAIN, PORTS
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import run, started
from ansible_collections.sprayguard.core.plugins.module_utils._host.waiting import persist
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.drill import census

FOLDER = Path("/dev/shm")  # a new file system hides the controller's
SET_FLAGS, IS_UP = 0x8914, 1  # SIOCSIFFLAGS and IFF_UP
API_FLAGS = {
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "endpoint-reconciler-type": "none",
    "etcd-compaction-interval": "0",  # which would end a long list halfway
    "watch-cache": "false",  # so that each answer is read from etcd, and decrypted
    "service-account-issuer": "https://drill.invalid",
    "disable-admission-plugins": "MutatingAdmissionWebhook,ValidatingAdmissionWebhook,ValidatingAdmissionPolicy",
}


class FailedError(Exception):
    """Unlike a NodeError, it ends a wait at once."""


@contextlib.contextmanager
def serving(program: str, flags: Mapping[str, Any], what: str, seconds: int) -> Iterator[Callable[..., None]]:
    """Gives a function that waits until a probe succeeds."""
    command = [program, *(f"--{name}={value}" for name, value in flags.items())]
    log = FOLDER / f"{secrets.token_hex(4)}.log"
    with log.open("wb") as file, started(command, stdout=file, stderr=subprocess.STDOUT) as process:

        def attempt(probe: Callable[[], object]) -> None:
            if process.poll() is not None:
                last = log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise FailedError(f"{what} does not start: {last[-400:]}")
            probe()

        def wait(probe: Callable[[], object]) -> None:
            try:
                persist(lambda: attempt(probe), seconds)
            except NodeError as error:
                raise FailedError(f"{what} is not ready within restore_timeout, {seconds} s: {error}") from None

        yield wait


def take_snapshot(source: IO[bytes], bin_dir: str) -> str:
    """Make a data folder of the next one, and return the name of its etcd."""
    name, size = source.readline().decode().split()
    cluster, path = next(cluster for cluster in SNAPSHOTS if SNAPSHOTS[cluster] == name), FOLDER / "snapshot.db"
    with path.open("wb") as file:
        while block := source.read(min(int(size) - file.tell(), 1 << 20)):
            file.write(block)
    try:
        snapshots.restore(bin_dir, str(path), str(FOLDER / cluster), {}, 1)
    except NodeError as error:
        raise FailedError(f"The snapshot {name} does not open: {error}") from None
    path.unlink()
    return cluster


def url_of(cluster: str) -> str:
    return f"http://127.0.0.1:{PORTS[cluster]}"


def read_through_api(order: Mapping[str, Any], number: int, clusters: list[str], found: dict[str, Any]) -> None:
    server, token, folder = order["servers"][number], secrets.token_hex(), FOLDER / f"api-{number}"
    files = {**server["files"], "token-auth-file": f"{token},drill,drill,system:masters\n"}
    files["service-account-key-file"] = files["service-account-signing-key-file"]
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    port = 6443 + number
    flags = {**server["flags"], **API_FLAGS, **{name: folder / name for name in files}}
    flags |= {"cert-dir": folder, "secure-port": port, "etcd-servers": url_of(MAIN)}
    flags |= {"etcd-servers-overrides": f"/events#{url_of(EVENTS)}"} if EVENTS in clusters else {}
    api = census.Api(port, folder / "apiserver.crt", token, order["timeout"])
    with serving(order["api_server"], flags, f"The API server of {server['host']}", order["timeout"]) as wait:
        wait(lambda: api.get("/readyz/etcd"))
        try:
            found["secrets"] = api.count("/api/v1/secrets")
        except NodeError as error:
            raise FailedError(f"With the encryption key of {server['host']}, not every Secret opens: {error}") from None
        wait(lambda: api.get("/readyz"))
        if number == 0:
            found |= census.take(api)


def drill(source: IO[bytes], found: dict[str, Any]) -> None:
    order = json.loads(source.readline())
    bin_dir = os.path.dirname(order["etcd"])
    clusters = [take_snapshot(source, bin_dir) for __ in range(order["snapshots"])]
    threading.Thread(target=lambda: os._exit(len(os.read(source.fileno(), 1)) + 1), daemon=True).start()
    with contextlib.ExitStack() as stack:
        for cluster in clusters:
            flags = {
                "data-dir": FOLDER / cluster,
                "listen-client-urls": url_of(cluster),
                "advertise-client-urls": url_of(cluster),
                "listen-peer-urls": f"http://127.0.0.1:{PORTS[cluster] + 1}",
                "quota-backend-bytes": -1,
            }
            wait = stack.enter_context(serving(order["etcd"], flags, "etcd", order["timeout"]))
            wait(Etcdctl(bin_dir, url_of(cluster), {}).require_quorum)
        # An API server would start on an empty etcd too, and make its first objects.
        prefix = "/" + order["servers"][0]["flags"].get("etcd-prefix", "/registry").strip("/")
        if not Etcdctl(bin_dir, url_of(MAIN), {}).run("get", "--keys-only", f"{prefix}/namespaces/kube-system").strip():
            raise FailedError(f"The snapshot holds no Kubernetes cluster under {prefix}")
        for number in range(len(order["servers"])):
            read_through_api(order, number, clusters, found)


def main() -> None:
    run("mount", "-t", "tmpfs", "-o", "mode=0700,size=100%", "drill", str(FOLDER))
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH22x", b"lo", IS_UP))
    found: dict[str, Any] = {}
    try:
        drill(sys.stdin.buffer, found)
    except (FailedError, NodeError, OSError) as error:
        found["failure"] = str(error)
    json.dump(found, sys.stdout)


if __name__ == "__main__":
    main()
