"""Lays the controls between Kubespray's defaults and one host's own values."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._kube.pod_security import LEVELS
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import (
    EXTRA_ARGS,
    LATE,
    Control,
    Host,
    Profile,
    same,
)

PLUGINS = "kube_apiserver_enable_admission_plugins"
ADMISSION_FILE = "kube_apiserver_admission_control_config_file"
AUTHENTICATION_FILE = "kube_apiserver_use_authentication_config_file"
EXEMPTIONS = "kube_pod_security_exemptions_namespaces"
ETCD_USER = "hardening_nodes_etcd_unprivileged"
MULTUS, LONG_TOKENS = "kube_network_plugin_multus", "service-account-extend-token-expiration"


def apply(profile: Profile, host: Host) -> None:
    """Fill `host.settings` and `host.overrides`. A control's `needs` come before it in the list."""
    for control in profile.controls:
        if not host.is_in(control.hosts):
            continue
        if unmet := [name for name in control.needs if name in host.overrides and not host.is_on(name)]:
            departure = f"left alone, as {unmet[0]} is off"
        else:
            departure = _gives_way(control, host) or _set(control, _wanted(profile, control, host), host)
        if departure := departure or next(_contradictions(control, host), ""):
            host.overrides[control.setting] = departure


def exempt_namespaces(profile: Profile, host: Host) -> list[str]:
    level = host.get("kube_pod_security_default_enforce", "baseline")
    laxer = LEVELS[: LEVELS.index(level) if level in LEVELS else 1]
    names = (addon.place(host.get) for addon in profile.addons if addon.level in laxer)
    return list(dict.fromkeys(["kube-system", *filter(None, names)]))


def _wanted(profile: Profile, control: Control, host: Host) -> Any:
    return exempt_namespaces(profile, host) if control.setting == EXEMPTIONS else control.value


def _gives_way(control: Control, host: Host) -> str:
    """Why setting this control would undo something else that the inventory asks for."""
    if control.setting == ETCD_USER and (kind := host.get("etcd_deployment_type", "host")) != "host":
        return f"etcd stays root, as etcd_deployment_type is {kind}"
    if LONG_TOKENS in control.flags.get("apiserver", {}) and host.is_on(MULTUS):
        return f"tokens stay long-lived, as {MULTUS} is on and Multus copies its token only once"
    if control.setting in host.given:
        return ""
    arguments = host.entries(EXTRA_ARGS["apiserver"])
    if control.setting == AUTHENTICATION_FILE:
        if host.is_on("kube_oidc_auth") and not host.get("kube_apiserver_authentication_config_jwt"):
            return "it would switch off kube_oidc_auth; describe the issuer in kube_apiserver_authentication_config_jwt"
        if rivals := [flag for flag in arguments if flag.startswith("oidc-") or flag == "anonymous-auth"]:
            return f"it cannot go with {rivals[0]} in {EXTRA_ARGS['apiserver']}"
    if control.setting in (AUTHENTICATION_FILE, ADMISSION_FILE, "kube_encrypt_secret_data"):
        for flag in control.flags["apiserver"].keys() & arguments.keys():
            return f"{EXTRA_ARGS['apiserver']} has its own {flag}"
    extra = host.entries("kubelet_config_extra_args")
    if control.kubelet_key in extra and not _complies(control, control.value, extra[control.kubelet_key]):
        return f"kubelet_config_extra_args has its own {control.kubelet_key}"
    return ""


def _set(control: Control, wanted: Any, host: Host) -> str:
    name = control.setting
    if control.rule == "adds":
        return _add_plugins(wanted, host) if name == PLUGINS else _add(name, wanted, host)
    if name in host.given:
        given = host.given[name]
        return "" if _complies(control, wanted, given) else f"the inventory sets {_brief(given)}"
    if not control.stock:
        host.settings[name] = wanted[0] if control.rule == "one_of" else wanted
    return ""


def _add_plugins(wanted: list[str], host: Host) -> str:
    off = {name: "is disabled" for name in host.items("kube_apiserver_disable_admission_plugins") if name in wanted}
    if not host.is_on(ADMISSION_FILE) and "EventRateLimit" not in host.items(PLUGINS):
        off.setdefault("EventRateLimit", f"needs {ADMISSION_FILE}")
    if "AlwaysPullImages" in wanted and host.is_on("download_run_once"):
        off.setdefault("AlwaysPullImages", "would ignore the images that download_run_once loads")
    departures = [f"{name} {why}" for name, why in off.items()]
    departures.append(_add(PLUGINS, [name for name in wanted if name not in off], host))
    if "AlwaysAdmit" in host.items(PLUGINS):
        departures.append("the inventory enables AlwaysAdmit")
    return "; ".join(filter(None, departures))


def _add(name: str, wanted: Any, host: Host) -> str:
    given = host.given.get(name) or type(wanted)()
    missing = [entry for entry in wanted if not isinstance(given, type(wanted)) or entry not in given]
    if not missing:
        return ""
    if name in host.forced:
        return f"it is given with -e, so add {', '.join(missing)} there"
    if LATE in json.dumps(given) or not isinstance(given, type(wanted)):
        return f"its value is not known before Kubespray runs, so add {', '.join(missing)} to it yourself"
    host.settings[name] = {**wanted, **given} if isinstance(wanted, dict) else [*given, *missing]
    return ""


def _complies(control: Control, wanted: Any, given: Any) -> bool:
    if control.rule == "at_least":
        return str(given).isdecimal() and int(given) >= int(wanted)
    if control.rule == "one_of":
        return given in wanted
    if control.rule == "within":
        return isinstance(given, list) and bool(given) and all(entry in wanted for entry in given)
    if control.rule == "lacks":
        return not any(entry in (given or ()) for entry in wanted)
    return same(given, wanted)


def _contradictions(control: Control, host: Host) -> Iterator[str]:
    """Extra arguments come last on the command line, so they beat the variable."""
    for component, flags in control.flags.items():
        arguments = host.given.get(EXTRA_ARGS[component])
        for flag, value in flags.items():
            if not isinstance(arguments, dict) or flag not in arguments:
                continue
            if value is None or not _complies(control, value, arguments[flag]):
                yield f"{EXTRA_ARGS[component]} has its own {flag}"
    for argument in host.items("kubelet_custom_flags") if control.kubelet_key else ():
        if str(argument).partition("=")[0] == _KUBELET_FLAGS.get(control.kubelet_key):
            yield f"kubelet_custom_flags has its own {_KUBELET_FLAGS[control.kubelet_key]}"


_KUBELET_FLAGS = {
    "tlsMinVersion": "--tls-min-version",
    "tlsCipherSuites": "--tls-cipher-suites",
    "serverTLSBootstrap": "--rotate-server-certificates",
    "podPidsLimit": "--pod-max-pids",
    "seccompDefault": "--seccomp-default",
    "readOnlyPort": "--read-only-port",
    "makeIPTablesUtilChains": "--make-iptables-util-chains",
    "rotateCertificates": "--rotate-certificates",
}


def _brief(value: Any) -> str:
    text = json.dumps(value)
    return text if len(text) <= 60 and LATE not in text else "its own value"
