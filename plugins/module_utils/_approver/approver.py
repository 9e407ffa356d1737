"""Approves kubelets' serving certificates. Also runs by itself, from a timer on each control plane."""

from __future__ import annotations

import json
import sys
from typing import Any, Mapping, Sequence
from urllib.parse import quote

from ansible_collections.sprayguard.core.plugins.module_utils._approver.rules import NODE_PREFIX, SIGNER, objection
from ansible_collections.sprayguard.core.plugins.module_utils._host import records
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError

FORMAT = 1
REQUESTS = "/apis/certificates.k8s.io/v1/certificatesigningrequests"


def connect(config: Mapping[str, Any], timeout: float) -> Kubectl:
    return Kubectl(config["kubectl"], config["kubeconfig"], timeout=timeout, server=config["server"])


def approve_pending(
    kubectl: Kubectl, allowed: Mapping[str, Sequence[str]], dry_run: bool = False
) -> tuple[list[str], list[dict[str, str]]]:
    """Return the requests that were approved, and those that stay pending with the reason."""
    approved, left = [], []
    for request in kubectl.items(REQUESTS, fieldSelector=f"spec.signerName={SIGNER}"):
        if request.get("status", {}).get("conditions"):
            continue
        name, spec = request["metadata"]["name"], request["spec"]
        reason = objection(spec, allowed)
        if reason:
            left.append({"request": name, "node": spec.get("username", "").replace(NODE_PREFIX, ""), "reason": reason})
        elif dry_run or _approve(kubectl, request):
            approved.append(name)
    return approved, left


def _approve(kubectl: Kubectl, request: dict[str, Any]) -> bool:
    """Sends back the object that was judged, so a request swapped under the same name is a conflict."""
    name = request["metadata"]["name"]
    condition = {"type": "Approved", "status": "True", "reason": "SprayguardInventory"}
    body = {**request, "apiVersion": "certificates.k8s.io/v1", "kind": "CertificateSigningRequest"}
    body["status"] = {"conditions": [{**condition, "message": "Its names match the inventory."}]}
    try:
        path = f"{REQUESTS}/{quote(name, safe='')}/approval"
        kubectl.run("replace", f"--raw={path}", "--validate=false", "--filename=-", stdin=json.dumps(body))
    except KubectlError:
        versions = [item["metadata"]["resourceVersion"] for item in kubectl.items(REQUESTS)]
        if request["metadata"]["resourceVersion"] in versions:
            raise
        return False  # another control plane was faster, or the request is gone
    return True


def main() -> int:
    try:
        config = records.load(sys.argv[1], FORMAT, kubectl=str, kubeconfig=str, server=str, nodes=dict) or {}
        fault = "" if config.get("version") == FORMAT else f"is not of version {FORMAT}"
    except records.DamagedError as error:
        fault = records.damage(error)
    if fault:
        sys.stderr.write(f"{sys.argv[1]} {fault}. Run cluster.yml or harden.yml.\n")
        return 1
    try:
        approved, left = approve_pending(connect(config, 120), config["nodes"])
    except KubectlError as error:
        sys.stderr.write(f"{error}\n")
        return 1
    for name in approved:
        sys.stdout.write(f"Approved {name!r}.\n")
    for entry in left:
        sys.stdout.write(f"Left {entry['request']!r} pending: {entry['reason']}.\n")
    return 0
