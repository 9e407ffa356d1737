"""Reads Secrets as etcd stores them. Only their names and the name of their cipher leave this file."""

from __future__ import annotations

import base64
import json
import os
import re
import subprocess
import uuid
from collections import Counter
from typing import Any, Iterable, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils.kubectl import Kubectl

PAGE, NAMED = 100, 5
_ENVELOPE = re.compile(rb"k8s:enc:(\w+):v\d:")


class ProbeError(Exception):
    pass


def make_sample(kubectl: Kubectl) -> int:
    """In a cluster with no Secret, create one and delete it at once. Return the etcd revision that holds it, or 0."""
    if kubectl.get("/api/v1/secrets?limit=1").get("items"):
        return 0
    name = f"sprayguard-compliance-{uuid.uuid4().hex[:12]}"
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"sample": name}}
    path = "/api/v1/namespaces/kube-system/secrets"
    try:
        made = kubectl.run("create", f"--raw={path}", "--filename=-", stdin=json.dumps(secret), attempts=1)
    finally:
        kubectl.deadline += 20  # even if the time ran out above
        kubectl.run("delete", "secret", name, "--namespace=kube-system", "--ignore-not-found", "--wait=false")
    return int(json.loads(made)["metadata"]["resourceVersion"])


def probe(etcdctl: str, endpoint: str, tls: Mapping[str, str], prefix: str, revision: int) -> dict[str, Any]:
    command = [etcdctl, f"--endpoints={endpoint}", "--dial-timeout=5s", "--command-timeout=20s", "--write-out=json"]
    command += [f"--{name}={path}" for name, path in tls.items()]
    return judge(_stored(command, f"/{prefix.strip('/')}/secrets/", revision))


def judge(secrets: Iterable[tuple[str, bytes]]) -> dict[str, Any]:
    ciphers: Counter[str] = Counter()
    plain, example = [], ""
    for key, value in secrets:
        envelope = _ENVELOPE.match(value)
        if envelope:
            ciphers[envelope.group(1).decode()] += 1
            example = example or f"{key} begins with {envelope.group().decode()}"
        else:
            plain.append(key)
    total = len(plain) + sum(ciphers.values())
    if not total:
        return {"status": "unknown", "evidence": ["etcd holds no Secret to read; create one and run again"]}
    if plain:
        return {"status": "fail", "evidence": [f"{len(plain)} of {total} Secrets are plain text", *plain[:NAMED]]}
    counts = [f"{count} of {total} Secrets are encrypted with {name}" for name, count in sorted(ciphers.items())]
    return {"status": "pass", "evidence": [*counts, example]}


def _stored(command: Sequence[str], prefix: str, revision: int) -> Iterator[tuple[str, bytes]]:
    start, end = prefix, prefix[:-1] + "0"  # "0" follows "/"
    while True:
        page = _call([*command, "get", f"--limit={PAGE}", f"--rev={revision}", "--", start, end])
        for entry in page.get("kvs") or []:
            key = base64.b64decode(entry["key"]).decode(errors="replace")
            yield key, base64.b64decode(entry.get("value", ""))
            start = key + "\x01"
        if not page.get("more"):
            return


def _call(command: Sequence[str]) -> dict[str, Any]:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ETCDCTL_")}
    try:
        done = subprocess.run(command, env=environment, capture_output=True, timeout=30, stdin=subprocess.DEVNULL)
    except subprocess.TimeoutExpired:
        raise ProbeError("etcdctl gave no answer within 30 s") from None
    except OSError as error:
        raise ProbeError(f"{command[0]}: {error.strerror}") from None
    if done.returncode:
        raise ProbeError("etcdctl: " + done.stderr.decode(errors="replace").strip().rpartition("\n")[2][:300])
    try:
        return dict(json.loads(done.stdout))
    except (ValueError, TypeError):
        raise ProbeError("etcdctl did not print JSON") from None
