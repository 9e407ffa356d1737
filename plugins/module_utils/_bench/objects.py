"""Lists what section 5 is about, and cuts each page down on the node: a pod's settings may hold a secret."""

from __future__ import annotations

import json
from typing import Any, Callable, Iterator

from ansible_collections.sprayguard.core.plugins.module_utils._kube import pod_security
from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Cause, Kubectl, KubectlError
from ansible_collections.sprayguard.core.plugins.module_utils._kube.pod_security import Object, containers_of, dig

RBAC = "/apis/rbac.authorization.k8s.io/v1"
_IN_DEFAULT = {
    "/api/v1": {"services": "Service", "persistentvolumeclaims": "PersistentVolumeClaim"},
    "/apis/apps/v1": {"deployments": "Deployment", "statefulsets": "StatefulSet", "daemonsets": "DaemonSet"},
    "/apis/batch/v1": {"cronjobs": "CronJob"},
}


def _traits(item: Object) -> Iterator[tuple[str, object]]:
    spec, refused = item["spec"], pod_security.violations(item, "restricted")
    containers, shared = containers_of(spec), spec.get("securityContext") or {}
    own = [container.get("securityContext") or {} for container in containers]
    inherited = [{**shared, **context} for context in own]
    added = [_capabilities(context, "add") for context in own]
    is_privileged = any(context.get("privileged") for context in own)
    is_linux = dig(spec, "os", "name") != "windows"
    sources = [source for volume in spec.get("volumes") or [] for source in dig(volume, "projected", "sources") or []]
    variables = [variable for container in containers for variable in container.get("env") or []]
    imports = [source for container in containers for source in container.get("envFrom") or []]
    yield from ((name, spec.get(name)) for name in ("hostPID", "hostIPC", "hostNetwork"))
    yield "privileged", is_privileged
    yield "escalation", "allowPrivilegeEscalation" in refused
    yield "root", any(c.get("runAsUser") == 0 or not (c.get("runAsUser") or c.get("runAsNonRoot")) for c in inherited)
    raw = {"NET_RAW", "ALL"}
    keeps_raw = any(raw & more or not raw & _capabilities(context, "drop") for context, more in zip(own, added))
    yield "NET_RAW", is_linux and (is_privileged or keeps_raw)
    yield "capabilities", is_privileged or refused & {"capabilities not dropped", "added capabilities"}
    yield "hostProcess", any(dig(context, "windowsOptions", "hostProcess") for context in (shared, *own))
    yield "hostPath", "hostPath volumes" in refused
    yield "hostPort", "host ports" in refused
    yield "no seccomp", "seccompProfile" in refused
    yield "no context", not shared and not all(own)
    yield "token", any("serviceAccountToken" in s and not s["serviceAccountToken"].get("audience") for s in sources)
    yield (
        "secret variables",
        any(dig(variable, "valueFrom", "secretKeyRef") for variable in variables)
        or any("secretRef" in source for source in imports),
    )


def _capabilities(context: Object, key: str) -> set[str]:
    """Container runtimes take them in any case."""
    return {name.upper() for name in dig(context, "capabilities", key) or []}


def _pod(item: Object) -> Object | None:
    """The same for all replicas of a workload."""
    if dig(item, "status", "phase") in ("Succeeded", "Failed"):
        return None
    metadata, kind, name = item["metadata"], "Pod", item["metadata"]["name"]
    is_static = pod_security.is_static(item)
    for owner in (owner for owner in metadata.get("ownerReferences") or [] if owner.get("controller")):
        stem, __, end = owner["name"].rpartition("-")
        if owner["kind"] == "ReplicaSet" and end == dig(metadata, "labels", "pod-template-hash"):
            kind, name = "Deployment", stem
        elif not is_static:
            kind, name = owner["kind"], owner["name"]
    return {
        "kind": kind,
        "namespace": metadata["namespace"],
        "name": name,
        "is_static": is_static,
        "account": item["spec"].get("serviceAccountName", ""),
        "images": sorted({container["image"] for container in containers_of(item["spec"])}),
        "traits": sorted(trait for trait, is_so in _traits(item) if is_so),
    }


def _named(item: Object) -> Object:
    return {"name": item["metadata"]["name"], "namespace": item["metadata"].get("namespace", "")}


def _namespace(item: Object) -> Object:
    level = dig(item, "metadata", "labels", pod_security.ENFORCE_LABEL) or ""
    is_going = "deletionTimestamp" in item["metadata"]
    return {**_named(item), "uid": item["metadata"]["uid"], "level": level, "is_going": is_going}


def _role(item: Object) -> Object:
    selectors = dig(item, "aggregationRule", "clusterRoleSelectors") or []
    labels = item["metadata"].get("labels") or {}
    return {**_named(item), "labels": labels, "rules": item.get("rules") or [], "selectors": selectors}


def _binding(item: Object) -> Object:
    return {**_named(item), "role": item["roleRef"], "subjects": item.get("subjects") or []}


def _account(item: Object) -> Object:
    return {**_named(item), "mounts": item.get("automountServiceAccountToken") is not False}


def look(kubectl: Kubectl) -> dict[str, Any]:
    """`lists` has what could be read, and `unread` the cause for each of the others."""

    def listed(cut: Callable[[Object], Object | None], *paths: str, **query: str) -> list[Object]:
        texts = {
            text
            for path in paths
            for text in kubectl.afresh().digests(path, lambda item: json.dumps(cut(item), sort_keys=True), query)
        }
        return [json.loads(text) for text in sorted(texts - {"null"})]

    def in_default() -> list[Object]:
        return [
            {**item, "kind": kind}
            for group, kinds in _IN_DEFAULT.items()
            for plural, kind in kinds.items()
            for item in listed(_named, f"{group}/namespaces/default/{plural}")
        ]

    readers: dict[str, Callable[[], Any]] = {
        "version": lambda: kubectl.afresh().json("get", "--raw=/version").get("gitVersion"),
        "namespaces": lambda: listed(_namespace, "/api/v1/namespaces"),
        "roles": lambda: listed(_role, f"{RBAC}/clusterroles", f"{RBAC}/roles"),
        "bindings": lambda: listed(_binding, f"{RBAC}/clusterrolebindings", f"{RBAC}/rolebindings"),
        "accounts": lambda: listed(_account, "/api/v1/serviceaccounts", fieldSelector="metadata.name=default"),
        "policies": lambda: listed(_named, "/apis/networking.k8s.io/v1/networkpolicies"),
        "default": in_default,
        "pods": lambda: listed(_pod, "/api/v1/pods"),
    }
    lists, unread = {}, {}
    for name, read in readers.items():
        try:
            lists[name] = read()
        except KubectlError as error:
            unread[name] = str(error)
            if error.cause is Cause.SILENT:  # each further list would wait as long
                return {"lists": lists, "unread": {other: str(error) for other in readers if other not in lists}}
    return {"lists": lists, "unread": unread}
