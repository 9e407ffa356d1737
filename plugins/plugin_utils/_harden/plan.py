"""The order in which a live cluster gets the profile."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage, batches


def plan(cluster: Cluster, restarts: Mapping[str, Sequence[str]], serial: Sequence[object]) -> Plan:
    """`restarts` has, for each node, the components whose files differ. A node with none is only checked."""
    planes = cluster.control_planes
    stages = [
        # First, since the hardened API servers accept only kubelets with a certificate from the cluster's CA.
        Stage("Give the kubelet the profile's settings", list(batches(list(restarts), serial)), "kubelet"),
        Stage.in_turn("Give the control plane the profile's flags, and the key to read with", planes, "read"),
        # Now, while the other playbooks still refuse to add a control plane. A joining one takes its flags from there.
        Stage.in_turn("Store the new configuration in the cluster", planes[:1], "upload"),
        Stage.in_turn("Have the API server encrypt what it writes", planes, "write"),
        Stage.in_turn("Encrypt what is stored already", planes[-1:], "rewrite"),
    ]
    count = sum(map(bool, restarts.values()))
    summary = f"{count} of {len(restarts)} nodes have something to restart. What is as it should be is left running:"
    return Plan([summary], stages, needs_snapshot=bool(count))
