"""The objects with which the pod network is tried. Each pod is CoreDNS, as Kubespray brings that image to every node.

The image has no shell. So the client is a forwarder: asked for a name in one of its zones, it asks that zone's target.
"""

from __future__ import annotations

from typing import Any, Mapping

LABEL = "sprayguard-verify"
EXPIRES = f"{LABEL}/expires"
PORT, HEALTH_PORT = 5353, 8080
OWN_ZONE = "client.test"
_SERVER = f".:{PORT} {{\n  whoami\n  health :{HEALTH_PORT}\n}}\n"


def _object(kind: str, name: str, version: str = "v1", **content: Any) -> dict[str, Any]:
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **content}


def namespace(expires: float) -> dict[str, Any]:
    labels = {LABEL: "network", "pod-security.kubernetes.io/enforce": "restricted"}
    metadata = {"generateName": f"{LABEL}-", "labels": labels, "annotations": {EXPIRES: str(int(expires))}}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}


def surroundings() -> list[dict[str, Any]]:
    """The policies let everything through, in case the cluster gives each new namespace one that denies."""
    service = {"selector": {LABEL: "server"}, "ports": [{"port": PORT}], "publishNotReadyAddresses": True}
    account = _object("ServiceAccount", "probe", automountServiceAccountToken=False)
    return [account, _object("Service", "server", spec=service), policy("client"), policy("server")]


def policy(role: str, is_open: bool = True) -> dict[str, Any]:
    spec = {"podSelector": {"matchLabels": {LABEL: role}}, "policyTypes": ["Ingress", "Egress"]}
    rules: dict[str, Any] = {"ingress": [{}] if is_open else [], "egress": [{}]}
    return _object("NetworkPolicy", role, "networking.k8s.io/v1", spec={**spec, **rules})


def server(name: str, node: str, image: str, lifetime: int) -> dict[str, Any]:
    pod = _pod(name, "server", node, image, lifetime, _SERVER)
    probe = {"httpGet": {"path": "/health", "port": HEALTH_PORT}, "periodSeconds": 1, "timeoutSeconds": 3}
    pod["spec"]["containers"][0]["readinessProbe"] = probe
    return pod


def client(targets: Mapping[str, str], node: str, image: str, lifetime: int) -> dict[str, Any]:
    """`targets` has an address for each zone. A new connection for each question, as a policy spares open ones."""
    blocks = {OWN_ZONE: "whoami", ".": "forward . /etc/resolv.conf"}
    for zone, address in targets.items():
        host = f"[{address}]" if ":" in address else address
        blocks[zone] = f"forward . {host}:{PORT} {{\n    force_tcp\n    expire 1ms\n    max_fails 0\n  }}"
    corefile = "".join(f"{zone}:{PORT} {{\n  {block}\n}}\n" for zone, block in blocks.items())
    return _pod("client", "client", node, image, lifetime, corefile)


def _pod(name: str, role: str, node: str, image: str, lifetime: int, corefile: str) -> dict[str, Any]:
    container = {
        "name": role,
        "image": image,
        "imagePullPolicy": "IfNotPresent",
        "args": ["-conf", "/etc/coredns/Corefile"],
        "resources": {"requests": {"cpu": "0", "memory": "0"}, "limits": {"memory": "128Mi"}},
        "volumeMounts": [{"name": "config", "mountPath": "/etc/coredns"}],
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]},  # the program's file asks for it
        },
    }
    config = {"path": "Corefile", "fieldRef": {"fieldPath": "metadata.annotations['corefile']"}}
    spec = {
        "nodeName": node,
        "serviceAccountName": "probe",
        "tolerations": [{"operator": "Exists"}],
        "activeDeadlineSeconds": lifetime,
        "terminationGracePeriodSeconds": 1,
        "securityContext": {"runAsNonRoot": True, "runAsUser": 65532, "seccompProfile": {"type": "RuntimeDefault"}},
        "containers": [container],
        "volumes": [{"name": "config", "downwardAPI": {"items": [config]}}],
    }
    metadata = {"name": name, "labels": {LABEL: role}, "annotations": {"corefile": corefile}}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
