"""Which of the operator's variables have changed since a deploy, among those whose effect no rendered file shows."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._change.changes import CLUSTER, UPGRADE
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.usage import Usage, reachable

KUBESPRAY = "Kubespray's version"  # stands for all of its defaults
_ANSIBLES = re.compile(r"ansible_|inventory_|(groups|group_names|omit|playbook_dir|play_hosts|vars|hostvars)$|_")
# These say how a run goes, and leave nothing behind.
_HOW_TO_RUN = re.compile(
    r"(apply|plan|drain|upgrade|reset|download|system_upgrade|skip|retry|kubeconfig|kubectl)_|(serial|unsafe_show_logs"
    r"|ignore_assert_errors|any_errors_fatal|artifacts_dir|credentials_dir|post_upgrade_hooks"
    r"|kube_encrypt_token|kubeadm_certificate_key|(kube|etcd|containerd)_version)$"
)
_OURS = re.compile(
    r"hardening_(?!\w+_timeout)|backup_(schedule|remote|recipients|keep_|metrics|node_dir)|kubelet_certificates_extra"
    r"|(os|sshd?|sysctl|sftp)_"
)
# The templates that a plan renders, and the tasks that write them or only check the inventory
_RENDERED = re.compile(
    r"kubernetes/control-plane/templates/(?!k8s-certs)|kubernetes/node/templates/kubelet|etcd/templates/etcd[\w-]*\.env"
    r"|container-engine/containerd/(templates/|tasks/main)|kubernetes/kubeadm_common/tasks/"
)
_HARMLESS = re.compile(
    r"kubernetes/control-plane/tasks/(main|kubeadm-setup)\.yml|kubernetes/node/tasks/(facts|kubelet)\.yml"
    r"|kubernetes/kubeadm/templates/kubeadm-client|validate_inventory/|kubernetes/preinstall/tasks/0040"
)


def digests(given: Mapping[str, Any], render: Callable[[Any], Any]) -> dict[str, str]:
    """A variable's changes with those that it mentions. Only one with a lookup is rendered, as others need facts."""
    texts = {name: _text(value) for name, value in given.items() if not _ANSIBLES.match(name)}
    texts |= {name: text + _text(render(given[name])) for name, text in texts.items() if _looks_up(text)}
    mentions = {name: texts.keys() & re.findall(r"\w+", text) if "{" in text else set() for name, text in texts.items()}
    found = {}
    for name in texts:
        reached = reachable(name, mentions)
        found[name] = hashlib.sha256(json.dumps([texts[one] for one in sorted(reached)]).encode()).hexdigest()[:12]
    return found


def _looks_up(text: str) -> bool:
    """Not for a password, which that would create."""
    return bool(re.search(r"\b(lookup|query|q)\(", text)) and not re.search(r"password\W+,", text)


def _text(value: Any) -> str:
    """Alike for a value from an INI file, from YAML and from -e."""
    if isinstance(value, Mapping):
        return json.dumps({str(key): _text(inner) for key, inner in value.items()}, sort_keys=True)
    return json.dumps(list(map(_text, value))) if isinstance(value, list) else str(value)


def changed(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    return sorted({name for name, __ in lasting(before).items() ^ lasting(now).items()})


def lasting(named: Mapping[str, str]) -> dict[str, str]:
    return {name: digest for name, digest in named.items() if not _HOW_TO_RUN.match(name)}


def unjudged(names: Iterable[str], usage: Usage) -> dict[str, str]:
    """With the playbook that applies each."""
    found = {}
    for name in names:
        files = usage.files(name)
        is_shown = any(map(_RENDERED.match, files)) and all(_RENDERED.match(f) or _HARMLESS.match(f) for f in files)
        if name == KUBESPRAY or (files and not is_shown) or _OURS.match(name):
            found[name] = UPGRADE if name.endswith("version") else CLUSTER
    return found
