"""Variables that grow with the inventory. Ansible walks through all of one at each use, and every host uses them."""

from __future__ import annotations

from typing import Any

# Ours, with an entry for each host. They hold no template, and no template of ours changes them.
FINISHED = frozenset({"_discover_cluster", "hardening_profile_resolved", "_verify_plan", "_scrub_summary"})
HOST_LISTS = frozenset({"groups", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch"})
# It reads every host's variables, and is the same for all. These tasks render the kubelet's unit, which holds it.
SHARED = "_hardening_profile_node_addresses"
KUBESPRAYS_READER = "Write kubelet systemd init file"
OUR_READERS = frozenset({"sprayguard.core.plan_survey", "sprayguard.core.harden_step"})


def copy_if_plain(value: Any) -> Any:
    """What rendering would make of a list of names, or of a mapping to such lists. None if it might differ."""
    if isinstance(value, dict):
        copies = {key: copy_if_plain(names) for key, names in value.items()}
        return None if None in copies.values() else copies
    kinds = set(map(type, value)) if isinstance(value, list) else {object}
    is_text = all(issubclass(kind, str) and not hasattr(kind, "__UNSAFE__") for kind in kinds)
    return list(value) if is_text and "{" not in "".join(value) else None
