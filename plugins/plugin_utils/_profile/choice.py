"""Which profile the inventory asks for. It holds for the whole cluster, wherever it is set."""

from __future__ import annotations

from collections.abc import Sequence

from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import PROFILES, Host
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def chosen_profile(hosts: Sequence[Host]) -> str:
    asked: dict[str, str] = {}
    for host in hosts:
        if "hardening_profile" not in host.given:
            continue
        value = host.given["hardening_profile"]
        name = str(value).strip().lower()
        if name not in PROFILES:
            raise RefusalError(f"{host.name}: hardening_profile is {value!r}. Set it to one of {', '.join(PROFILES)}.")
        asked.setdefault(name, host.name)
    if len(asked) > 1:
        listed = " and ".join(f"{name} for {asked[name]}" for name in sorted(asked))
        raise RefusalError(
            f"hardening_profile is {listed}, but a cluster has one "
            "profile. Set it once, in group_vars/k8s_cluster/, and override single controls where you need to."
        )
    return next(iter(asked), "none")
