"""Which requests for a kubelet's serving certificate may be approved."""

from __future__ import annotations

import base64
import contextlib
import ipaddress
from typing import Any, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._pki.csr import parse_request

SIGNER = "kubernetes.io/kubelet-serving"
NODE_PREFIX = "system:node:"
_USAGES = {"digital signature", "server auth"}


def allowed_names(identities: Mapping[str, Any], earlier: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """By node. A host outside --limit may have no facts, and so no address: it keeps what it was allowed before."""
    allowed = {}
    for identity in identities.values():
        node = identity["node"]
        addresses = identity["addresses"] or [name for name in earlier.get(node, ()) if canonical_address(name)]
        allowed[node] = sorted({node, *(canonical_address(name) or name for name in [*addresses, *identity["extra"]])})
    return allowed


def objection(spec: Mapping[str, Any], allowed: Mapping[str, Sequence[str]]) -> str:
    """Why not to approve, or "". The API server itself fills in `username` and `groups`."""
    user = spec.get("username", "")
    node = user[len(NODE_PREFIX) :]
    if spec.get("signerName") != SIGNER:
        return "it is for another signer"
    if not user.startswith(NODE_PREFIX) or "system:nodes" not in spec.get("groups", ()):
        return f"it comes from {user!r}, which is no node"
    if node not in allowed:
        return f"the inventory has no node {node!r}"
    if set(spec.get("usages", ())) - {"key encipherment"} != _USAGES:
        return "its usages are not those of a server"
    try:
        request = parse_request(base64.b64decode(spec.get("request", "")))
    except ValueError as error:
        return f"it is not what a kubelet sends: {error}"
    if sorted(request.subject) != [("CN", user), ("O", "system:nodes")]:
        return f"its subject is not that of {node}"
    foreign = [name for name in request.names if name.lower() not in allowed[node] or canonical_address(name)]
    foreign += [address for address in request.addresses if address not in allowed[node]]
    if foreign:
        return f"the inventory does not give {node} the names {foreign!r}"
    return "" if request.names or request.addresses else "it asks for no name"


def canonical_address(text: object) -> str:
    """Empty for anything but an IP address."""
    with contextlib.suppress(ValueError):
        return str(ipaddress.ip_address(str(text)))
    return ""
