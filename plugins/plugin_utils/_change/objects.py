"""What differs in the settings that live in the API."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._change.objects import CONFIG
from ansible_collections.sprayguard.core.plugins.plugin_utils._change import settings
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.changes import Change, compare
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.host import Found
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, some_names

PROXY, STORED = "kube-proxy", "ConfigMap kubeadm-config"


def judge(api: Mapping[str, Any], config: str, found: Found) -> None:
    """Adds to `found`. `config` is kubeadm's, as the inventory would have it."""
    if "fault" in api:
        raise RefusalError(f"no API server answers: {api['fault']}")
    found.nodes = api["nodes"]
    wanted = next(one for one in settings.documents(config) if one["kind"] == "ClusterConfiguration")
    if list(compare("", "", _arguments(*settings.documents(api["stored"])), _arguments(wanted))):
        found.changes.append(Change("kubeadm", STORED, "its copy of the settings", "outdated", "current"))
    if "proxy_objects" not in api:
        return
    text = next(one for one in settings.documents(api["proxy_objects"]) if one["kind"] == "ConfigMap")["data"][CONFIG]
    changes = list(compare(PROXY, f"ConfigMap kube-proxy/{CONFIG}", _read(api["proxy"]), _read(text)))
    found.changes += changes
    if api["proxy_unfinished"]:
        found.stale.append({"component": PROXY, "why": "a change is unfinished"})
    elif api["proxy_behind"] and not changes:
        why = f"its settings were changed after it started on {some_names(api['proxy_behind'])}"
        found.stale.append({"component": PROXY, "why": why})
    found.proxy = text if changes or api["proxy_unfinished"] or api["proxy_behind"] else ""


def _read(text: str) -> settings.Settings:
    try:
        return settings.read("proxy.yaml", text)
    except settings.UnreadableError:
        return {}


def _arguments(config: Mapping[str, Any] | None = None) -> settings.Settings:
    """kubeadm stores the rest with defaults of its own."""
    pairs = settings.flatten(config or {})
    return settings.joined(pair for pair in pairs if ".extraArgs." in pair[0] or pair[0].endswith("Path"))
