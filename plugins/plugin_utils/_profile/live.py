"""Compares a running control plane's flags with the profile, since Kubespray would leave them as they are."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.layering import PLUGINS
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import Host, Profile

MANIFESTS = {"apiserver": "kube-apiserver", "controller": "kube-controller-manager", "scheduler": "kube-scheduler"}
Flags = Mapping[str, Mapping[str, str]]  # by component; empty for a host that is no control plane yet


def probe_script(manifest_dir: str, profile: Profile) -> str:
    """Print only the flags that the profile knows: others may hold secrets. A new node may have no Python."""
    names = sorted({flag for control in profile.controls for flags in control.flags.values() for flag in flags})
    pattern = f"^ *- *.?(kube-[a-z-]+|--({'|'.join(names)})=)"
    paths = {component: shlex.quote(f"{manifest_dir}/{name}.yaml") for component, name in MANIFESTS.items()}
    steps = [f"grep -sE '{pattern}' {path} | sed 's/^/@{component} /'" for component, path in paths.items()]
    return "; ".join(steps)


def parse_flags(output: str) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for component, flag, value in re.findall(r"""^@(\w+) +- *["']?(?:--([\w-]+)=)?([^\s"']*)""", output, re.MULTILINE):
        flags = found.setdefault(component, {})
        if flag:
            flags[flag] = value
    return found


def missing_flags(profile: Profile, host: Host, live: Flags) -> list[str]:
    patches = json.dumps(host.get("kubeadm_patches"))
    missing = []
    for control in profile.controls:
        if control.stock or control.setting in host.overrides:
            continue
        for component, flags in control.flags.items():
            for flag, value in flags.items() if component in live else ():
                found = live[component].get(flag)
                wrong = found is None or (value is not None and found.lower() != value)
                if control.setting == PLUGINS:
                    wrong = not set(control.value) <= set((found or "").split(","))
                if wrong and f"--{flag}" not in patches:
                    missing.append(f"{MANIFESTS[component]} --{flag}")
    return missing


def live_refusals(profile: Profile, planes: Sequence[Host], live: Mapping[str, Flags]) -> Iterator[str]:
    behind = {host.name: missing_flags(profile, host, live.get(host.name, {})) for host in planes}
    if names := [name for name, flags in behind.items() if flags]:
        flags = list(dict.fromkeys(flag for name in names for flag in behind[name]))
        unsafe = any(flag.endswith("encryption-provider-config") for flag in flags)
        yield (
            f"hardening_profile is {profile.name}, but the control plane on {', '.join(names)} runs without its "
            f"{', '.join(flags)}. Kubespray's cluster.yml would not apply these"
            + (", and an upgrade would start to encrypt while other API servers cannot yet read" if unsafe else "")
            + ". Run harden.yml first. To work on the cluster as it is, pass -e hardening_profile=none."
        )


def join_refusals(planes: Sequence[Host], live: Mapping[str, Flags]) -> Iterator[str]:
    """`planes` are those of this run. Kubespray fetches the discovery file only if the first of them is new."""
    new = [host.name for host in planes if live.get(host.name) == {}]
    if new and live.get(planes[0].name):
        first = planes[0]
        if first.is_on("remove_anonymous_access") or first.is_on("kubeadm_use_file_discovery"):
            yield (
                f"With remove_anonymous_access or kubeadm_use_file_discovery, Kubespray fails to join {', '.join(new)} "
                "to a running control plane. Switch both off, and run `kubeadm init phase bootstrap-token` on "
                f"{first.name} to let joining nodes read cluster-info again."
            )
