"""The one way to run the etcdctl that Kubespray installs beside a member."""

from __future__ import annotations

import base64
import json
import os
import re
from typing import Any, ContextManager, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import DIRECT, call, started

PAGE = 200
ENVELOPE = re.compile(rb"k8s:enc:(\w+):v\d:([^:]*):")  # how a stored value names its provider and its key


class EtcdError(NodeError):
    pass


def _environment() -> dict[str, str]:
    """etcdctl refuses a flag that its environment sets too."""
    return {**{name: value for name, value in os.environ.items() if not name.startswith("ETCDCTL_")}, **DIRECT}


def run(command: Sequence[str], timeout: int, stdin: str = "") -> str:
    try:
        ended = call(command, timeout, stdin, env=_environment())
    except NodeError as error:
        raise EtcdError(str(error)) from None
    if ended.status:
        text = ended.errors.strip()
        # The last line only ever says that the deadline passed; the cause is in the log lines above it.
        cause = re.search(r"connection refused|x509: [^\\\"]+|tls: [^\\\"]+|etcdserver: [a-z ]+", text)
        raise EtcdError(cause.group() if cause else text.rpartition("\n")[2][:300] or f"exit status {ended.status}")
    return ended.output


class Etcdctl:
    """`tls` has the paths for --cacert, --cert and --key. Each call may take `timeout` seconds."""

    def __init__(self, bin_dir: str, endpoint: str, tls: Mapping[str, str], timeout: int = 20) -> None:
        self.bin_dir, self.endpoint, self.tls, self.timeout = bin_dir, endpoint, tls, timeout
        self.command = [os.path.join(bin_dir, "etcdctl"), f"--endpoints={endpoint}"]
        self.command += [f"--{name}={path}" for name, path in tls.items()]

    def run(self, *args: str, timeout: int = 0, stdin: str = "") -> str:
        timeout = timeout or self.timeout
        limits = [f"--dial-timeout={min(timeout, 5)}s", f"--command-timeout={timeout}s"]
        return run([*self.command, *limits, *args], timeout + 2, stdin)

    def started(self, *args: str, **streams: Any) -> ContextManager[Any]:
        """For a command that goes on until the block ends."""
        return started([*self.command, *args], env=_environment(), **streams)

    def require_quorum(self) -> None:
        """Unlike `endpoint health`, a read succeeds under an alarm."""
        self.run("get", "--keys-only", "health", timeout=min(self.timeout, 5))

    def stored(self, prefix: str, revision: int = 0) -> Iterator[tuple[str, bytes]]:
        """Every key below `prefix`, which ends in a slash, with its value."""
        start, end = prefix, prefix[:-1] + "0"  # "0" follows "/"
        while True:
            output = self.run("get", "--write-out=json", f"--limit={PAGE}", f"--rev={revision}", "--", start, end)
            try:
                page: dict[str, Any] = dict(json.loads(output))
            except (ValueError, TypeError):
                raise EtcdError("etcdctl did not print JSON") from None
            for entry in page.get("kvs") or []:
                key = base64.b64decode(entry["key"]).decode(errors="replace")
                yield key, base64.b64decode(entry.get("value", ""))
                start = key + "\x01"
            if not page.get("more"):
                return
