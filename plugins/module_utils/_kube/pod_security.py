"""Which workloads a default Pod Security level would reject.

The API server's own dry run sees only running pods, and names one of all that share a fault. These rules name each
workload, also a CronJob between runs. A test holds them against the real API server.
"""

from __future__ import annotations

from typing import Any, Collection, Dict, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._kube.kubectl import Kubectl

Object = Dict[str, Any]

LEVELS = ("privileged", "baseline", "restricted")
ENFORCE_LABEL = "pod-security.kubernetes.io/enforce"
BASELINE_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
SAFE_SYSCTLS = {
    "kernel.shm_rmid_forced",
    *(f"net.ipv4.{name}" for name in ("ip_local_port_range", "ip_local_reserved_ports", "ip_unprivileged_port_start")),
    *(f"net.ipv4.tcp_{name}" for name in ("syncookies", "fin_timeout", "rmem", "wmem")),
    *(f"net.ipv4.tcp_keepalive_{name}" for name in ("time", "intvl", "probes")),
    "net.ipv4.ping_group_range",
}
SELINUX_TYPES = {"", "container_t", "container_init_t", "container_kvm_t", "container_engine_t"}
RESTRICTED_VOLUMES = {
    *("configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image", "persistentVolumeClaim"),
    *("projected", "secret"),
}
KINDS = {
    "/api/v1": ("Pod", "ReplicationController"),
    "/apis/apps/v1": ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"),
    "/apis/batch/v1": ("CronJob", "Job"),
}
CONFINED = ("RuntimeDefault", "Localhost")


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = (value or {}).get(key)
    return value


def is_static(template: Object) -> bool:
    """Whether it is the API's copy of a pod that a kubelet starts from a file."""
    return "kubernetes.io/config.mirror" in (dig(template, "metadata", "annotations") or {})


def containers_of(spec: Object) -> list[Object]:
    return [item for key in ("containers", "initContainers", "ephemeralContainers") for item in spec.get(key) or []]


def _baseline(template: Object) -> Iterator[tuple[str, object]]:
    spec = template["spec"]
    containers = containers_of(spec)
    own = [container.get("securityContext") or {} for container in containers]
    every = [spec.get("securityContext") or {}, *own]
    handlers = [item.get(f"{kind}Probe") for item in containers for kind in ("liveness", "readiness", "startup")]
    handlers += [dig(item, "lifecycle", hook) for item in containers for hook in ("postStart", "preStop")]
    selinux = [context.get("seLinuxOptions") or {} for context in every]
    apparmor = [
        value
        for key, value in (dig(template, "metadata", "annotations") or {}).items()
        if key.startswith("container.apparmor.security.beta.kubernetes.io/")
    ]
    yield "host namespaces", any(spec.get(key) for key in ("hostNetwork", "hostPID", "hostIPC"))
    yield "privileged", any(c.get("privileged") or dig(c, "windowsOptions", "hostProcess") for c in every)
    yield "added capabilities", any(set(dig(c, "capabilities", "add") or []) - BASELINE_CAPABILITIES for c in own)
    yield "hostPath volumes", any("hostPath" in volume for volume in spec.get("volumes") or [])
    yield "host ports", any(port.get("hostPort") for item in containers for port in item.get("ports") or [])
    yield "probes of other hosts", any(dig(h, kind, "host") for h in handlers for kind in ("httpGet", "tcpSocket"))
    yield "unmasked /proc", any(context.get("procMount", "Default") != "Default" for context in own)
    yield "unsafe sysctls", any(sysctl["name"] not in SAFE_SYSCTLS for sysctl in every[0].get("sysctls") or [])
    yield (
        "SELinux options",
        any(o.get("user") or o.get("role") or o.get("type", "") not in SELINUX_TYPES for o in selinux),
    )
    yield "unconfined seccomp", any(dig(context, "seccompProfile", "type") == "Unconfined" for context in every)
    yield (
        "unconfined AppArmor",
        "unconfined" in apparmor or any(dig(c, "appArmorProfile", "type") == "Unconfined" for c in every),
    )


def _restricted(template: Object) -> Iterator[tuple[str, object]]:
    spec = template["spec"]
    pod = spec.get("securityContext") or {}
    own = [container.get("securityContext") or {} for container in containers_of(spec)]
    inherited = [{**pod, **context} for context in own]
    kinds = {key for volume in spec.get("volumes") or [] for key in volume} - {"name"}
    yield "volume types", kinds - RESTRICTED_VOLUMES
    yield "runAsNonRoot", pod.get("runAsNonRoot") is False or not all(c.get("runAsNonRoot") for c in inherited)
    yield "runAsUser 0", any(context.get("runAsUser") == 0 for context in (pod, *own))
    if dig(spec, "os", "name") != "windows":
        yield "allowPrivilegeEscalation", any(context.get("allowPrivilegeEscalation") is not False for context in own)
        yield "seccompProfile", any(dig(context, "seccompProfile", "type") not in CONFINED for context in inherited)
        yield "capabilities not dropped", any("ALL" not in (dig(c, "capabilities", "drop") or []) for c in own)
        yield "added capabilities", any(set(dig(c, "capabilities", "add") or []) - {"NET_BIND_SERVICE"} for c in own)


def violations(template: Object, level: str) -> set[str]:
    """`template` is a pod, or a workload's template of one."""
    rules = {"privileged": (), "baseline": (_baseline,), "restricted": (_baseline, _restricted)}[level]
    return {reason for rule in rules for reason, broken in rule(template) if broken}


def _template(item: Object) -> Object:
    template: Object = dig(item, "spec", "jobTemplate", "spec", "template") or dig(item, "spec", "template") or item
    return template


def _workload(item: Object, by_uid: Mapping[str, Object]) -> str:
    """The name of what an operator manages: the top of the chain of owners."""
    kind, name = item["kind"], item["metadata"]["name"]
    link: Object | None = item
    for __ in range(5):  # owner references can form a circle
        owners = [owner for owner in dig(link, "metadata", "ownerReferences") or [] if owner.get("controller")]
        if not owners:
            break
        kind, name, link = owners[0]["kind"], owners[0]["name"], by_uid.get(owners[0]["uid"])
    return f"{item['metadata']['namespace']}/{kind}/{name}"


def list_workloads(kubectl: Kubectl) -> list[Object]:
    paths = {kind: f"{group}/{kind.lower()}s" for group, kinds in KINDS.items() for kind in kinds}
    return [{**item, "kind": kind} for kind, path in paths.items() for item in kubectl.items(path)]


def live_templates(items: Sequence[Object]) -> Iterator[tuple[str, Object]]:
    """Each pod that runs and each template that may yet make one, with its workload as NAMESPACE/KIND/NAME."""
    by_uid = {item["metadata"]["uid"]: item for item in items}
    for item in items:
        is_over = dig(item, "status", "phase") in ("Succeeded", "Failed") or dig(item, "status", "completionTime")
        if not is_over and not (item["kind"] == "ReplicaSet" and item["spec"].get("replicas") == 0):
            yield _workload(item, by_uid), _template(item)


def rejected(
    items: Sequence[Object],
    namespaces: Sequence[Object],
    level: str,
    exempt: Collection[str],
    exempt_runtimes: Collection[str],
) -> dict[str, list[str]]:
    """Map each workload to its faults. A namespace with a level of its own is not under the default."""
    bound = {ns["metadata"]["name"] for ns in namespaces if ENFORCE_LABEL not in (ns["metadata"].get("labels") or {})}
    found: dict[str, set[str]] = {}
    for name, template in live_templates(items):
        namespace = name.partition("/")[0]
        if (
            namespace in bound
            and namespace not in exempt
            and template["spec"].get("runtimeClassName") not in exempt_runtimes
        ):
            found.setdefault(name, set()).update(violations(template, level))
    return {name: sorted(reasons) for name, reasons in sorted(found.items()) if reasons}
