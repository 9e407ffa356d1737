"""A container's HTTP probes, sent as a kubelet sends them: from its node, with no credentials and no proxy."""

from __future__ import annotations

import contextlib
import http.client
import ssl
from typing import Any, Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError

KINDS = ("startupProbe", "readinessProbe", "livenessProbe")


def require_answers(container: Mapping[str, Any]) -> None:
    """For a container on the node's network. Only the kubelet can judge a probe of another type."""
    ports = {port.get("name"): port["containerPort"] for port in container.get("ports", [])}
    for kind in filter(container.__contains__, KINDS):
        get, name = container[kind].get("httpGet", {}), f"the {kind} of {container['name']}"
        if "host" not in get:
            raise NodeError(f"the kubelet has not yet judged {name}")
        try:
            status = _status(get, int(ports.get(get["port"], get["port"])), container[kind]["timeoutSeconds"])
        except (OSError, http.client.HTTPException, ValueError) as error:
            raise NodeError(f"{name} gets no answer: {error}") from None
        if status >= http.client.BAD_REQUEST:
            raise NodeError(f"{name} gets status {status} at {get['path']}")


def _status(get: Mapping[str, Any], port: int, timeout: int) -> int:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # nor does a kubelet verify
    connection = (
        http.client.HTTPSConnection(get["host"], port, timeout=timeout, context=context)
        if get["scheme"] == "HTTPS"
        else http.client.HTTPConnection(get["host"], port, timeout=timeout)
    )
    with contextlib.closing(connection):
        connection.request(
            "GET", get["path"], headers={one["name"]: one["value"] for one in get.get("httpHeaders", [])}
        )
        return connection.getresponse().status
