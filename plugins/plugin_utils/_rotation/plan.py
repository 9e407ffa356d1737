"""The plan of a rotation, from what the control planes' files say."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from shlex import quote

from ansible_collections.sprayguard.core.plugins.module_utils._kube import manifests
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster, Variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.survey import Questions, Survey
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage
from ansible_collections.sprayguard.core.plugins.plugin_utils._rotation.rotation import (
    STAGES,
    Config,
    Rotation,
    loaded_name,
)

NAME = "rotation"  # of its record and its journal
LAST = len(STAGES) - 1


def questions(layout: NodeLayout, _variables: Variables) -> Questions:
    files = {
        "encryption": layout.encryption_config,
        "manifest": layout.manifest(),
        "record": layout.record(NAME),
        "journal": layout.journal(NAME),
    }
    commands = {"digest": f"sha256sum <{quote(layout.encryption_config)}", "hostname": "uname -n"}
    return Questions({"node": layout.node}, files, commands=commands)


def plan(
    cluster: Cluster, hosts: Sequence[Survey], state: Rotation, final_text: Callable[[Config], str], is_trial: bool
) -> Plan:
    """`final_text` writes the last stage's file. A trial's new key is thrown away, so it is not named."""
    contents = [
        {
            "title": f"{STAGES[number].title} (stage {number} of {LAST})",
            "retires": STAGES[number].retires if number > state.reached else "",
            "record": state.record_at(number),
            "config": final_text(state.config_at(number)) if number == LAST else state.config_at(number).text(),
        }
        for number in state.remaining()
    ]
    new = "a new key" if is_trial and not state.reached else state.new
    summary = (
        f"{'Finishing the rotation' if state.reached else 'Rotating'} from {state.old} to {new}, for "
        f"{', '.join(state.config.resources)}:"
    )
    details = {
        "is_new": not state.reached,
        "resources": state.config.resources,
        "stages": contents,
        "servers": {host.name: manifests.server(host.files["manifest"]) for host in hosts},
        "nodes": [host.settings["node"] or host.files["hostname"].strip() for host in hosts],
        # A host with a journal is in the middle of a restart.
        "loaded": {host.name: loaded_name(host) for host in hosts if "journal" not in host.files},
        "kube_encrypt_token": state.keys["new"],  # by this name the mask learns it
    }
    return Plan([summary], list(_stages(cluster, contents)), details, needs_snapshot=not state.reached)


def _stages(cluster: Cluster, contents: Sequence[dict[str, str]]) -> Iterator[Stage]:
    planes = cluster.control_planes
    for index, content in enumerate(contents):
        title = content["title"]
        if content["retires"]:
            yield Stage.in_turn(f"Rewrite every encrypted resource, to {title}", planes[:1], "step", ["rewrite", index])
            yield Stage.in_turn(
                f"Prove from etcd that it is safe to {title}", cluster.etcd[:1], "step", ["prove", index]
            )
        yield Stage.in_turn(f"Restart each API server to {title}", planes, "step", ["restart", index])
    yield Stage.together("Note that the rotation is finished", planes, "step", ["finish", 0])
