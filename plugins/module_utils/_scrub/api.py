"""The scrub's work in the API."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, Collection

from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._scrub import tokens as scrub_tokens

SECRETS = "/api/v1/namespaces/kube-system/secrets"
CERTS = "kubeadm-certs"


def _created(kubectl: Kubectl, path: str) -> float | None:
    try:
        return scrub_tokens.timestamp(kubectl.get(path)["metadata"]["creationTimestamp"])
    except KubectlError as error:
        if error.cause is Cause.NOT_FOUND:
            return None
        raise


def sweep(
    kubectl: Kubectl, kept: Collection[str], joined: Collection[str], minted: Collection[str], dry_run: bool
) -> dict[str, Any]:
    """Delete `kubeadm-certs` and Kubespray's tokens, and say what was found."""
    secrets = kubectl.items(SECRETS, fieldSelector="type=bootstrap.kubernetes.io/token")
    tokens = [
        scrub_tokens.Token.from_secret(s) for s in secrets if s["metadata"]["name"].startswith("bootstrap-token-")
    ]
    plan = scrub_tokens.plan(tokens, kept, joined, minted, None)
    if plan.unproven:
        born = _created(kubectl, "/api/v1/namespaces/kube-system")
        cluster_info = _created(kubectl, "/api/v1/namespaces/kube-public/configmaps/cluster-info")
        plan = scrub_tokens.plan(tokens, kept, joined, minted, scrub_tokens.made_by_init(tokens, born, cluster_info))
    has_certs = _created(kubectl, f"{SECRETS}/{CERTS}") is not None
    names = [CERTS] * has_certs + [f"bootstrap-token-{token_id}" for token_id in plan.revoke]
    if names and not dry_run:
        kubectl.run("delete", "secret", "--namespace=kube-system", "--ignore-not-found", "--wait=false", *names)
    return {**asdict(plan), "certs_deleted": has_certs, "changed": bool(names)}
