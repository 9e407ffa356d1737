"""What one API server says, asked at its own address. No Secret's value is returned."""

from __future__ import annotations

import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable, Mapping, Sequence, TypeVar
from urllib.parse import urlencode

from ansible_collections.sprayguard.core.plugins.module_utils._kube.api_server import loaded_encryption
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError

T = TypeVar("T")
SECRETS_READ = 100
PAGE_BYTES, LARGEST_PAGE = 8 << 20, 5000
_SYSTEM = "namespaces/kube-system"


def spread(items: Sequence[T], most: int) -> list[T]:
    """At most `most` items at even distances, with the first and the last."""
    if len(items) <= most:
        return list(items)
    return [items[index * (len(items) - 1) // (most - 1)] for index in range(most)]


def ask(kubectl: Kubectl, encrypted: bool) -> dict[str, dict[str, Any]]:
    """Each answer has `value`, or `error` and any HTTP `status`. All are asked at once: silence costs one timeout."""
    questions: dict[str, Callable[[Kubectl], Any]] = {
        "readyz": lambda kubectl: kubectl.raw("/readyz").strip()[:200],
        "nodes": _nodes,
        "pods": _pods,
        "workloads": _workloads,
        "secrets": _secrets,
    }
    if encrypted:
        questions["loaded_encryption"] = loaded_encryption

    def answer(question: Callable[[Kubectl], Any]) -> dict[str, Any]:
        try:
            return {"value": question(kubectl)}
        except KubectlError as error:
            failed = re.findall(r"\[-\](\S+) failed", error.server_message)
            return {"error": f"failing: {', '.join(failed)}" if failed else str(error), "status": error.status}

    with ThreadPoolExecutor(len(questions)) as pool:
        return dict(zip(questions, pool.map(answer, questions.values())))


def _ready(item: Mapping[str, Any]) -> dict[str, str]:
    conditions = item.get("status", {}).get("conditions") or []
    ready: Mapping[str, str] = next((entry for entry in conditions if entry["type"] == "Ready"), {})
    return {"ready": ready.get("status", "Unknown"), "message": ready.get("message", "")}


def _nodes(kubectl: Kubectl) -> dict[str, Any]:
    return {node["metadata"]["name"]: _ready(node) for node in kubectl.items("/api/v1/nodes")}


def _pods(kubectl: Kubectl) -> dict[str, Any]:
    pods = {}
    for pod in kubectl.items(f"/api/v1/{_SYSTEM}/pods", labelSelector="tier=control-plane"):
        states = [container.get("state", {}) for container in pod.get("status", {}).get("containerStatuses", [])]
        reasons = [state["waiting"].get("reason", "") for state in states if "waiting" in state]
        pods[pod["metadata"]["name"]] = {**_ready(pod), "message": ", ".join(reasons)}
    return pods


def _workloads(kubectl: Kubectl) -> dict[str, Any]:
    found = {}
    for item in kubectl.items(f"/apis/apps/v1/{_SYSTEM}/deployments"):
        found[item["metadata"]["name"]] = [item.get("status", {}).get("readyReplicas", 0), item["spec"]["replicas"]]
    return found


def _secrets(kubectl: Kubectl) -> dict[str, int]:
    """A list may come from the watch cache, which holds Secrets decrypted. A GET of one always goes to etcd."""
    names, unlisted = _secret_names(kubectl)
    sample = [
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": namespace, "name": name}}
        for namespace, name in spread(names, SECRETS_READ)
    ]
    read = ""
    if sample:
        wanted = json.dumps({"apiVersion": "v1", "kind": "List", "items": sample})
        read = kubectl.afresh().run("get", "--filename=-", "--output=name", "--ignore-not-found", stdin=wanted)
    return {"read": len(read.split()), "listed": len(names), "unlisted": unlisted}


def _secret_names(kubectl: Kubectl) -> tuple[list[tuple[str, str]], int]:
    """And how many were left unlisted. Each page has the whole timeout, and none is begun after half of it."""
    names: list[tuple[str, str]] = []
    end, query = time.monotonic() + kubectl.timeout / 2, {"limit": str(SECRETS_READ)}
    while True:
        page = kubectl.afresh().page(f"/api/v1/secrets?{urlencode(query)}")
        items, metadata = page["items"] or [], page.get("metadata") or {}
        names += [(item["metadata"]["namespace"], item["metadata"]["name"]) for item in items]
        if not metadata.get("continue") or time.monotonic() > end:
            return names, metadata.get("remainingItemCount", 0)
        fitting = PAGE_BYTES * len(items) // len(json.dumps(items))
        query = {"limit": str(min(max(fitting, 10), LARGEST_PAGE)), "continue": metadata["continue"]}
