"""The profile for a whole cluster: each host's settings, the overrides to list, and the refusals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile import layering, refusals
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import Host, Profile


def decide(profile: Profile, hosts: Sequence[Host]) -> list[str]:
    """Fill in every host, and return the refusals."""
    for host in hosts:
        layering.apply(profile, host)
    found = _by_text((host.name, text) for host in hosts for text in refusals.host_refusals(profile, host))
    return [*(f"{_names(names)}: {text}" for text, names in found.items()), *refusals.cluster_refusals(hosts)]


def override_lines(profile: Profile, hosts: Sequence[Host]) -> list[str]:
    lines = []
    for control in profile.controls:
        found = _by_text((h.name, h.overrides[control.setting]) for h in hosts if control.setting in h.overrides)
        lines += [f"{control.label} on {_names(names)}: {text}" for text, names in found.items()]
    return lines


def _by_text(pairs: Iterable[tuple[str, str]]) -> Mapping[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, text in pairs:
        found.setdefault(text, []).append(name)
    return found


def _names(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
