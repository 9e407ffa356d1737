"""Combinations of settings that are known to break a cluster."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from posixpath import dirname, normpath

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.layering import (
    ADMISSION_FILE,
    AUTHENTICATION_FILE,
    EXEMPTIONS,
    LONG_TOKENS,
    MULTUS,
    PLUGINS,
    exempt_namespaces,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import (
    EXTRA_ARGS,
    LATE,
    Host,
    Profile,
    is_true,
)

ANONYMOUS = "kube_apiserver_authentication_config_anonymous"
SERVING = "kubelet_rotate_server_certificates"


def host_refusals(profile: Profile, host: Host) -> Iterator[str]:
    """Call after `layering.apply`."""
    if host.is_in("control_plane"):
        yield from _anonymous(profile, host)
        yield from _admission(host)
        yield from _pod_security(profile, host)
        yield from _mounts(host)
        yield from _multus(host)
    if host.is_in("nodes"):
        yield from _ciphers(host)
        yield from _serving(host)


def cluster_refusals(hosts: Sequence[Host]) -> Iterator[str]:
    planes = [host for host in hosts if host.is_in("control_plane")]
    # kubeadm gives every control plane the first one's flags, but Kubespray writes the files by each one's variables.
    for name in ("kubernetes_audit", ADMISSION_FILE, AUTHENTICATION_FILE):
        if other := next((host for host in planes if host.is_on(name) != planes[0].is_on(name)), None):
            yield (
                f"{name} differs between {planes[0].name} and {other.name}, so an API server could lack a file "
                "that its flags name. Set it once, in group_vars/k8s_cluster/."
            )
    checks = any(
        h.is_on(SERVING) or "kubelet-certificate-authority" in h.entries(EXTRA_ARGS["apiserver"]) for h in planes
    )
    if checks and (unsigned := [host.name for host in hosts if host.is_in("nodes") and not host.is_on(SERVING)]):
        yield (
            f"The API server would check kubelets' certificates, but {SERVING} is off for {', '.join(unsigned)}, so "
            "`kubectl logs` and `exec` would fail there. Switch it on or off for the whole cluster, and do not pass "
            "kubelet-certificate-authority yourself."
        )


def _anonymous(profile: Profile, host: Host) -> Iterator[str]:
    arguments = host.entries(EXTRA_ARGS["apiserver"])
    config = host.entries(ANONYMOUS) if host.is_on(AUTHENTICATION_FILE) else {}
    for name, value in (
        ("kube_api_anonymous_auth", host.get("kube_api_anonymous_auth", True)),
        (f"anonymous-auth in {EXTRA_ARGS['apiserver']}", arguments.get("anonymous-auth", True)),
        (f"{ANONYMOUS}.enabled", config.get("enabled", not config)),
    ):
        if value != LATE and not is_true(value):
            yield (
                f"{name} is off, so the API server's own health probes would get 401 and it would be restarted "
                "forever. Remove that setting: the profile limits anonymous access to what is needed."
            )
    (needed,) = (control.value["conditions"] for control in profile.controls if control.setting == ANONYMOUS)
    if config.get("conditions") and (missing := [c["path"] for c in needed if c not in config["conditions"]]):
        yield f"{ANONYMOUS} lacks {', '.join(missing)}, which health probes and joining nodes need. Add them."
    if host.is_on(AUTHENTICATION_FILE):
        for flag in arguments:
            if flag.startswith("oidc-") or flag == "anonymous-auth":
                yield f"The API server does not start with both {AUTHENTICATION_FILE} and --{flag}. Remove one."


def _admission(host: Host) -> Iterator[str]:
    plugins = host.items(PLUGINS)
    own_file = "admission-control-config-file" in host.entries(EXTRA_ARGS["apiserver"])
    for plugin in host.items("kube_apiserver_disable_admission_plugins"):
        if plugin in plugins:
            yield f"The admission plugin {plugin} is enabled and disabled, so no API server would start. Choose one."
    limited = host.is_on(ADMISSION_FILE) and host.get("kube_apiserver_admission_event_rate_limits")
    if "EventRateLimit" in plugins and not limited and not own_file:
        yield (
            f"The API server does not start with EventRateLimit but no limits. Remove your {ADMISSION_FILE} or "
            "kube_apiserver_admission_event_rate_limits, or disable that plugin."
        )
    if "ImagePolicyWebhook" in plugins and host.is_on(ADMISSION_FILE):
        yield (
            "Kubespray has no template for ImagePolicyWebhook, and would fail halfway. Pass your own "
            f"admission-control-config-file in {EXTRA_ARGS['apiserver']}."
        )
    if "AlwaysPullImages" in plugins and host.is_on("download_run_once"):
        yield (
            "AlwaysPullImages makes nodes ignore the images that download_run_once loads onto them. Remove the "
            "plugin, or switch download_run_once off and give the nodes a registry."
        )


def _pod_security(profile: Profile, host: Host) -> Iterator[str]:
    if not (host.is_on(ADMISSION_FILE) and host.is_on("kube_pod_security_use_default")):
        return
    level = host.get("kube_pod_security_default_enforce", "baseline")
    if level not in ("privileged", "baseline", "restricted", LATE):
        yield f"kube_pod_security_default_enforce is {level!r}. Set it to privileged, baseline or restricted."
    elif level != "privileged" and LATE not in json.dumps(host.get(EXEMPTIONS)):
        exempt = host.get(EXEMPTIONS, ["kube-system"]) or ()
        if missing := [name for name in exempt_namespaces(profile, host) if name not in exempt]:
            yield f"Pod Security would reject Kubespray's own pods in {', '.join(missing)}. Add that to {EXEMPTIONS}."


def _mounts(host: Host) -> Iterator[str]:
    taken = {}
    if host.is_on(ADMISSION_FILE):
        taken[normpath(host.get("kube_config_dir", "/etc/kubernetes"))] = ADMISSION_FILE
    if host.is_on("kubernetes_audit"):
        taken[dirname(host.get("audit_log_path", "/var/log/audit/kube-apiserver-audit.log"))] = "kubernetes_audit"
    for volume in host.items("apiserver_extra_volumes"):
        if isinstance(volume, dict) and (path := normpath(str(volume.get("mountPath")))) in taken:
            yield (
                f"apiserver_extra_volumes mounts {path}, and so does {taken[path]}; a pod with both is invalid. "
                "Mount a folder below it instead."
            )


def _multus(host: Host) -> Iterator[str]:
    extended = host.entries(EXTRA_ARGS["apiserver"]).get(LONG_TOKENS, True)
    if host.is_on(MULTUS) and extended != LATE and not is_true(extended):
        yield (
            f"Multus copies its token once, so with {LONG_TOKENS} off no pod could start after an hour. Take that "
            f"flag out of {EXTRA_ARGS['apiserver']}, or switch {MULTUS} off."
        )


def _ciphers(host: Host) -> Iterator[str]:
    suites = host.items("tls_cipher_suites")
    if not suites or LATE in suites or host.get("tls_min_version") == "VersionTLS13":
        return
    if not {f"TLS_ECDHE_{kind}_WITH_AES_128_GCM_SHA256" for kind in ("RSA", "ECDSA")} & set(suites):
        yield (
            "tls_cipher_suites lacks TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 and its ECDSA twin. HTTP/2 needs one, "
            "and the API server does not start without. Add both."
        )


def _serving(host: Host) -> Iterator[str]:
    if not host.is_on(SERVING):
        return
    if host.is_on("kube_external_ca_mode"):
        yield f"With kube_external_ca_mode the cluster cannot sign kubelets' certificates. Set {SERVING}: false."
    for name in ("kube_feature_gates", "kubelet_feature_gates", "kube_controller_feature_gates"):
        if "rotatekubeletservercertificate=false" in (str(gate).replace(" ", "").lower() for gate in host.items(name)):
            yield f"{name} switches RotateKubeletServerCertificate off, which {SERVING} needs. Remove that gate."
