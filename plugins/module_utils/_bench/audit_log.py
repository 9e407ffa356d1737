"""Makes a request that nobody else would, and looks for it in the API server's audit log."""

from __future__ import annotations

import contextlib
import glob
import json
import os
import time
import uuid
from typing import Any, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.processes import Process

POD_LOGS = "/var/log/pods/kube-system_kube-apiserver-*/kube-apiserver/*.log*"
WAIT, BATCH_WAIT = 5, 35
_SHOWN = ("auditID", "level", "verb", "requestURI", "stageTimestamp")


def probe(server: Process, kubectl: Kubectl) -> dict[str, Any]:
    path = server.flag("audit-log-path")
    if not path:
        return {"status": "fail", "evidence": ["the API server runs without --audit-log-path"]}
    # The pattern takes in the files that a rotation makes.
    pattern = POD_LOGS if path == "-" else glob.escape(server.root + os.path.splitext(path)[0]) + "*"
    before = dict(_files(pattern).values())
    name = f"sprayguard-compliance-{uuid.uuid4().hex[:12]}"
    try:
        kubectl.get(f"/api/v1/namespaces/kube-system/secrets/{name}")
    except KubectlError as error:
        if error.cause is not Cause.NOT_FOUND:
            raise
    wait = BATCH_WAIT if server.flag("audit-log-mode") == "batch" else WAIT
    deadline = time.monotonic() + wait
    while True:
        line = _find(name, pattern, before)
        if line:
            return {"status": "pass", "evidence": [f"{path} recorded the request", *_describe(line)]}
        if time.monotonic() > deadline:
            return {"status": "fail", "evidence": [f"{path} got no entry within {wait} s for a GET of Secret {name}"]}
        time.sleep(0.2)


def _files(pattern: str) -> dict[str, tuple[int, int]]:
    """Each file's inode, which a rotation keeps, and its size."""
    found = {}
    for path in glob.glob(pattern):
        with contextlib.suppress(FileNotFoundError):
            if os.path.isfile(path):
                status = os.stat(path)
                found[path] = (status.st_ino, status.st_size)
    return found


def _find(name: str, pattern: str, before: Mapping[int, int]) -> str:
    for path, (inode, size) in _files(pattern).items():
        with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
            file.seek(before.get(inode, 0) if before.get(inode, 0) <= size else 0)
            for line in file:
                # A verbose API server also names the request in its ordinary log.
                if name.encode() in line and (b'"auditID"' in line or b" AUDIT: " in line):
                    return line.decode(errors="replace")
    return ""


def _describe(line: str) -> list[str]:
    try:
        event = json.loads(line[line.index("{") :])
    except ValueError:
        return []  # --audit-log-format=legacy
    return [f"{key}: {event[key]}" for key in _SHOWN if key in event]
