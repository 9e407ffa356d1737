"""The pods that were ready before a step, and whether they still are."""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
import re
import ssl
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Iterable, Mapping, Sequence
from urllib.parse import urlencode, urlsplit

from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import read
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._layout import KUBELET
from ansible_collections.sprayguard.core.plugins.module_utils._rollout.components import Components

Pod = Mapping[str, Any]
LONGEST_WATCH = 120
MOST_NAMED = 10


def name_of(pod: Pod) -> str:
    return f"{pod['metadata']['namespace']}/{pod['metadata']['name']}"


def is_ready(pod: Pod) -> bool:
    return any(item["type"] == "Ready" and item["status"] == "True" for item in pod["status"].get("conditions", []))


def counts(pod: Pod, ignored: Sequence[str]) -> bool:
    """Not one that is ending anyway, nor the control plane's own, which a step restarts and checks by itself."""
    metadata = pod["metadata"]
    is_own = metadata["namespace"] == "kube-system" and metadata.get("labels", {}).get("tier") == "control-plane"
    is_ending = "deletionTimestamp" in metadata or pod["status"].get("phase") in ("Succeeded", "Failed")
    return not (is_own or is_ending or any(fnmatchcase(name_of(pod), pattern) for pattern in ignored))


def probe_seconds(pods: Iterable[Pod]) -> int:
    """How long it takes until each of these would show that its probes fail."""
    probes = [
        container[kind]
        for pod in pods
        for container in pod["spec"]["containers"]
        for kind in ("readinessProbe", "livenessProbe")
        if kind in container
    ]
    seconds = (
        probe["periodSeconds"] + probe["failureThreshold"] * max(probe["periodSeconds"], probe["timeoutSeconds"])
        for probe in probes
    )
    return min(max(seconds, default=0), LONGEST_WATCH)


@dataclass
class Pods:
    """A control plane answers for every pod of the cluster, and a worker for its own."""

    components: Components
    ignored: Sequence[str] = ()

    def ready(self, other_servers: Sequence[str] = ()) -> dict[str, Pod]:
        """By uid."""
        for server in other_servers:
            with contextlib.suppress(KubectlError):
                return {pod["metadata"]["uid"]: pod for pod in self._list(server) if is_ready(pod)}
        return {pod["metadata"]["uid"]: pod for pod in self._list(self.components.server) if is_ready(pod)}

    def require_ready(self, uids: Iterable[str]) -> None:
        wanted = set(uids)
        pods = self._list(self.components.server) if wanted else []
        lost = sorted(name_of(pod) for pod in pods if pod["metadata"]["uid"] in wanted and not is_ready(pod))
        if lost:
            more = f" and {len(lost) - MOST_NAMED} more" if len(lost) > MOST_NAMED else ""
            raise NodeError(
                f"these pods were ready before, and are not now: {', '.join(lost[:MOST_NAMED])}{more} "
                "(list any that may fail in rollout_ignore_pods)"
            )

    def _list(self, server: str) -> list[Pod]:
        kubectl = Kubectl.of_node(self.components.layout, server, 120)
        pods = kubectl.items("/api/v1/pods") if server else self._as_kubelet()
        return [pod for pod in pods if counts(pod, self.ignored)]

    def _as_kubelet(self) -> list[dict[str, Any]]:
        """A worker has no kubectl."""
        path = self.components.layout.kubeconfig(KUBELET)
        config = dict(re.findall(r"^[ -]+([\w-]+): (\S+)$", read(path) or "", re.MULTILINE))
        query = urlencode({"fieldSelector": f"spec.nodeName={self.components.node}"})
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.load_verify_locations(cadata=base64.b64decode(config["certificate-authority-data"]).decode())
            context.load_cert_chain(config["client-certificate"], config["client-key"])
            server = http.client.HTTPSConnection(urlsplit(config["server"]).netloc, timeout=20, context=context)
            with contextlib.closing(server):
                server.request("GET", f"/api/v1/pods?{query}")
                answer = server.getresponse()
                if answer.status != http.client.OK:
                    raise NodeError(f"{config['server']} answers the kubelet with status {answer.status}")
                return list(json.load(answer)["items"])
        except (OSError, http.client.HTTPException, ValueError, LookupError) as error:
            raise NodeError(f"the pods cannot be listed with {path}: {error}") from None
