"""Asks the API server which join tokens it would accept."""

from __future__ import annotations

import base64
import time
from typing import Any, Iterable, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, find_kubectl
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

_TIMEOUT = 10


def live_tokens(bin_dir: str | None, kubeconfig: str) -> list[str]:
    """Return their fingerprints, or raise KubectlError."""
    kubectl = Kubectl(find_kubectl(bin_dir), kubeconfig, timeout=_TIMEOUT, attempts=1)
    path = "/api/v1/namespaces/kube-system/secrets"
    secrets = kubectl.items(path, fieldSelector="type=bootstrap.kubernetes.io/token")
    return unexpired(secrets, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))


def unexpired(secrets: Iterable[Mapping[str, Any]], now: str) -> list[str]:
    """kubeadm writes the expiry in UTC. One in any other zone counts as still to come."""
    tokens = []
    for secret in secrets:
        data = {name: base64.b64decode(value or "") for name, value in (secret.get("data") or {}).items()}
        expiry = data.get("expiration", b"")
        if not (expiry.endswith(b"Z") and expiry < now.encode()):
            tokens.append(fingerprint(data.get("token-id", b"") + b"." + data.get("token-secret", b"")))
    return tokens
