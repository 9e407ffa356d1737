"""The profile for a whole cluster: each host's settings, the overrides to list, and the refusals."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile import firewall, layering, refusals
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import Host, Profile
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import some_names


def decide(profile: Profile, hosts: Sequence[Host]) -> list[str]:
    """Fill in every host, and return the refusals."""
    for host in hosts:
        layering.apply(profile, host)
    found = _by_text((host.name, text) for host in hosts for text in refusals.host_refusals(profile, host))
    found = {**found, **_by_text(firewall.refusals(hosts))}
    return [*(f"{some_names(names)}: {text}" for text, names in found.items()), *refusals.cluster_refusals(hosts)]


def override_lines(profile: Profile, hosts: Sequence[Host]) -> list[str]:
    lines = []
    for control in profile.controls:
        found = _by_text((h.name, h.overrides[control.setting]) for h in hosts if control.setting in h.overrides)
        lines += [f"{control.label} on {some_names(names)}: {text}" for text, names in found.items()]
    return lines


def notices(profile: Profile, hosts: Sequence[Host]) -> list[str]:
    """Call after `decide`. What the profile does that the operator may not expect."""
    found = _by_text((host.name, text) for host in hosts for text in _notices(profile, host))
    return [f"{some_names(names)}: {text}" for text, names in found.items()]


def _notices(profile: Profile, host: Host) -> Iterator[str]:
    for control in (control for control in profile.controls if control.setting in host.settings):
        if woken := [name for name in control.wakes if host.given.get(name)]:
            yield (
                f"The profile switches {control.setting} on, which puts your {', '.join(woken)} into effect. Check "
                f"that you still mean it. Setting {control.setting}: true yourself ends this warning."
            )
    is_ours = host.is_in("nodes") and host.is_on(refusals.SERVING) and not host.is_on("kubelet_csr_approver_enabled")
    if is_ours and host.get("cloud_provider") and "kubelet_certificates_extra_names" not in host.given:
        yield (
            "With a cloud_provider, a kubelet asks for a certificate with every address and name that the cloud gives "
            "its node, and gets none if the inventory lacks one. List all but ip, access_ip and ansible_host in each "
            "host's kubelet_certificates_extra_names, or set that to [] if there are none."
        )


def _by_text(pairs: Iterable[tuple[str, str]]) -> Mapping[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, text in pairs:
        found.setdefault(text, []).append(name)
    return found
