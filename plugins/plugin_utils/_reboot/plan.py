"""Which hosts reboot, and in which order."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from shlex import quote
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster, Variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey, require_answers
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage, batches
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def questions(layout: NodeLayout, __: Variables) -> Questions:
    """Debian's, SUSE's and Red Hat's ways to say that a reboot is due."""
    run = quote(f"{layout.root}/run")
    commands = {
        "due": f"ls {run}/reboot-required {run}/reboot-needed; needs-restarting -r >/dev/null; [ $? != 1 ] || echo due",
        "server": f"grep -E -e '--(advertise-address|bind-address|secure-port)=' {quote(layout.manifest())}",
        "name": "uname -n",
    }
    return Questions({"node": layout.node}, {}, commands=commands)


def servers(cluster: Cluster, hosts: Sequence[Survey]) -> dict[str, str]:
    """Of the control planes that have answered."""
    found = {host.name: manifests.server(host.files["server"]) for host in hosts if host.files.get("server")}
    if not found:
        raise RefusalError("No control plane answers, so no node can be drained. Nothing was changed. Run verify.yml.")
    return {name: found[name] for name in cluster.control_planes if name in found}


def plan(
    cluster: Cluster,
    hosts: Sequence[Survey],
    in_run: Collection[str],
    nodes: Mapping[str, Mapping[str, Any]],
    only_needed: bool,
    serial: Sequence[object],
) -> Plan:
    """`nodes` are the API's. One that a killed run left cordoned has its turn first, and in any case."""
    by_name, planes = {host.name: host for host in hosts}, servers(cluster, hosts)
    asked = [by_name[name] for name in cluster.hosts if name in in_run]
    require_answers(asked)
    core, with_kubelet = set(cluster.core), set(cluster.nodes)
    named = {host.name: (host.settings["node"] or host.files["name"].strip()).lower() for host in asked}
    named = {name: node for name, node in named.items() if node in nodes and name in with_kubelet}
    left = [name for name, node in named.items() if nodes[node]["is_marked"] and nodes[node]["is_cordoned"]]
    due = [host.name for host in asked if host.name not in left and (host.files["due"] or not only_needed)]
    if core.intersection([*left, *due]):
        require_answers([by_name[name] for name in cluster.core])
    groups = {
        "Finish the turn that an earlier run began": [[name] for name in left],
        "Drain, reboot and wait for health": [[name] for name in due if name in core],
        "Drain, reboot and wait for the workers": list(batches([name for name in due if name not in core], serial)),
    }
    stages = [Stage(title, turns, "turn") for title, turns in groups.items()]
    cordoned = [name for name in due if name in named and nodes[named[name]]["is_cordoned"]]
    summary = [f"{len(left + due)} of {len(asked)} hosts are to reboot."]
    summary += [f"These are cordoned already, and stay so: {', '.join(cordoned)}"] * bool(cordoned)
    return Plan(summary, stages, {"is_needed": bool(left + due), "nodes": named, "servers": planes})
