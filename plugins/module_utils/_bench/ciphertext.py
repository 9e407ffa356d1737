"""Reads Secrets as etcd stores them. Only their names and the name of their cipher leave this file."""

from __future__ import annotations

import json
import re
import uuid
from collections import Counter
from typing import Any, Iterable

from ansible_collections.sprayguard.core.plugins.module_utils._etcd.etcdctl import Etcdctl
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl

NAMED = 5
_CIPHER = re.compile(rb"k8s:enc:(\w+):v\d:")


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


def probe(etcdctl: Etcdctl, prefix: str, revision: int) -> dict[str, Any]:
    return judge(etcdctl.stored(f"/{prefix.strip('/')}/secrets/", revision))


def judge(secrets: Iterable[tuple[str, bytes]]) -> dict[str, Any]:
    ciphers: Counter[str] = Counter()
    plain, example = [], ""
    for key, value in secrets:
        envelope = _CIPHER.match(value)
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
