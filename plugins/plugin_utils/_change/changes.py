"""One setting that differs, and which playbook may change it on a live cluster."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ansible_collections.sprayguard.core.plugins.plugin_utils._change.settings import Settings
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.mask import Mask
from ansible_collections.sprayguard.core.plugins.plugin_utils._mask.shapes import is_secret_name

APPLY, CLUSTER, UPGRADE = "apply.yml", "cluster.yml", "upgrade_cluster.yml"
KUBEADM = "kubeadm-config.yaml"
# Each of these is matched against "file:setting".
_WITHOUT_EFFECT = re.compile(
    r":(--apiserver-count|--initial-cluster(-state)?|ETCD_INITIAL_CLUSTER(_STATE)?)$|\.apiserver-count\.|creationTimestamp$"
    r"|:(InitConfiguration\.(bootstrapTokens|certificateKey)|hostnameOverride$)"
)
# The parts of kubeadm's configuration that reach the cluster through the manifests and kube-proxy's settings, or later
_PASSED_ON = re.compile(
    r"(Upgrade|KubeProxy|Kubelet)Configuration|\w+\.patches|.*\.(extra(Args|Volumes)|image\w+|kubernetesVersion|endpoints)\b"
)
_HANDED_ON = (
    ("harden.yml", re.compile(r"^secrets_encryption\.yaml:|:--encryption-provider-config$")),
    # These need an image, or a node without workloads.
    (UPGRADE, re.compile(r"\.image$|:cgroupDriver$|\.SystemdCgroup$|^config\.conf:mode$")),
    (UPGRADE, re.compile(r"^config\.toml:(root|state|.*\.(snapshotter|sandbox(_image)?))$")),
    # These need a new certificate or a new member.
    (CLUSTER, re.compile(r":(--(advertise-address|secure-port|hostname-override)|ETCD_NAME|--name)$")),
    (CLUSTER, re.compile(r"(?i)initial.advertise.peer.urls$|^etcd[\w-]*\.env:\w+_FILE$")),
)


@dataclass(frozen=True)
class Change:
    component: str
    file: str
    setting: str
    old: str | None
    new: str | None
    by: str = APPLY
    by_hand: bool = False  # the file was edited since a playbook of ours last found it right

    def masked(self, mask: Mask) -> Change:
        is_secret = is_secret_name(self.setting) or re.search(r"\.header\.|(?i:password)", self.setting)
        old, new = (value and ("<masked>" if is_secret else mask.text(value)) for value in (self.old, self.new))
        return replace(self, setting=mask.text(self.setting), old=old, new=new)


def compare(component: str, path: str, old: Settings, new: Settings) -> Iterator[Change]:
    name, passed_on = os.path.basename(path), False
    for setting in sorted({*old, *new}):
        key, values = f"{name}:{setting}", (old.get(setting), new.get(setting))
        if _meaning(setting, values[0]) == _meaning(setting, values[1]) or _WITHOUT_EFFECT.search(key):
            continue
        if name != KUBEADM:
            yield Change(
                component, path, setting, *values, next((by for by, rule in _HANDED_ON if rule.search(key)), APPLY)
            )
        elif _PASSED_ON.match(setting) or ("SANs." in setting and setting not in new):
            passed_on = True
        else:
            yield Change(component, path, setting.partition(".")[2], *values, CLUSTER)
    if passed_on:
        yield Change(component, path, "its copy of the settings", "outdated", "current")


def _meaning(setting: str, value: str | None) -> object:
    """The order of etcd's members says nothing, and changes when one is replaced."""
    return sorted(re.split("[,;#]", value)) if value and re.search(r"etcd-servers(-overrides)?\b", setting) else value


def carried_over(old: str, new: str) -> str:
    """`new`, with the lines that tell how this node joined. A later control plane names the first one's files."""
    for pattern in (
        r"    - --initial-cluster=.*\n(?:    - --initial-cluster-state=.*\n)?",
        *(rf"    - --etcd-{part}file=(.*)/node-[^/\n]+\.pem\n" for part in ("cert", "key")),
    ):
        before, after = re.search(pattern, old), re.search(pattern, new)
        if before and after and before.groups() == after.groups():
            new = new[: after.start()] + before[0] + new[after.end() :]
    return new
