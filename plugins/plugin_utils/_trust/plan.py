"""The plan of a rotation, and how far this run can get."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from ansible_collections.sprayguard.core.plugins.module_utils._trust.model import (
    DROP,
    SERVERS,
    START,
    TRUST,
)
from ansible_collections.sprayguard.core.plugins.module_utils._trust.workloads import Choice
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import issuing
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust import pods, state, words
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.credentials import Credentials
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.observed import (
    Observed,
    Seen,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.route import Route
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.state import Rotation
from ansible_collections.sprayguard.core.plugins.plugin_utils._trust.wishes import Wishes, titles
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def plan(cluster: Cluster, wishes: Wishes, seen: Observed) -> Plan:
    if down := [name for name in seen.silent if name in cluster.core]:
        raise RefusalError(
            f"{', '.join(down)} did not answer, and a restart of the others could cost the API. Nothing was changed. "
            "Bring it back, or, if it is lost for good, take it out with remove_node.yml."
        )
    if unjoined := [name for name in cluster.core if name not in [host.name for host in seen.hosts]]:
        raise RefusalError(f"{unjoined[0]} has not joined the cluster. Run cluster.yml first. Nothing was changed.")
    rotation = state.resolve(wishes, seen.hosts, seen.controller)
    if not rotation.everyones:
        why = "No rotation is under way, so there is nothing to roll back."
        return Plan([] if wishes.strays_only else [why], [], {"is_needed": False})
    hosts = [host for host in seen.hosts if host.name in rotation.records]
    absent = [] if rotation.is_return else _absent(wishes, seen, hosts)
    target, obstacle = _target(wishes, rotation, seen, absent)

    credentials = Credentials(rotation, wishes.rollback and not rotation.is_return)
    credentials.issue([*seen.hosts, seen.controller], rotation.everyones)
    unprepared = [
        host.name for host in hosts if credentials.pairs[host.name] or host.record != rotation.records[host.name]
    ]
    choices = pods.choices(wishes, rotation, hosts)
    route = Route(wishes, rotation, hosts, cluster.control_planes[0], target)
    stages = [stage for stage in route.stages(unprepared) if _has_work(stage, choices)]
    is_forward = not (rotation.is_return or wishes.rollback)
    dependents = list(words.dependents(wishes, seen, choices, credentials)) if is_forward else []
    ending = words.ending(wishes, rotation, target, obstacle, [*absent, *dependents], cluster.artifacts_dir)
    stages.append(Stage.together("Say where it stands", [route.asks], "step", {"step": "tell", "level": target}))

    anchors = [block for record in rotation.records.values() for block in record.anchors]
    details = {
        "job": wishes.job,
        "is_needed": True,
        "kits": {
            name: {"record": record.stored(), "pairs": list(map(asdict, credentials.pairs[name]))}
            for name, record in rotation.everyones.items()
        },
        "known": sorted({issuing.key_name(block.text) for block in set(anchors)}),
        "servers": {host.name: host.server for host in seen.hosts if host.server},
        "choices": {purpose: asdict(choice) for purpose, choice in choices.items()},
        "marker": f"{next(iter(rotation.everyones.values())).id} {rotation.now if rotation.is_return else ''}",
        "ending": ending,
        "obstacle": obstacle,
    }
    is_restarting = any(stage.argument["step"] == "pods" for stage in stages if stage.batches)
    summary = [
        *words.standing(wishes, rotation),
        *(words.restarts(seen.api, choices) if is_restarting else ()),
        *words.listed("These depend on the old, and this job cannot move them:", dependents),
        *([obstacle] if obstacle else []),
    ]
    warnings = list(words.warnings(wishes, rotation, seen))
    return Plan(summary, stages, details, warnings, needs_snapshot=rotation.is_new and not rotation.expired)


def _absent(wishes: Wishes, seen: Observed, hosts: Sequence[Seen]) -> list[str]:
    """The nodes that cannot be moved: silent, under some other CA, or missing from the inventory."""
    names = [*seen.silent, *(host.name for host in seen.hosts if host not in hosts)]
    listed = {*(host.node for host in seen.hosts), *map(str.lower, names)}
    names += [node for node in seen.api.nodes if node not in listed]
    present = [host.name for host in hosts]
    if unknown := [name for name in wishes.give_up if name not in (*names, *present)]:
        raise RefusalError(
            f"{wishes.job}_give_up names {unknown[0]}, which is no node of this cluster. Nothing was changed."
        )
    return [name for name in names if name not in wishes.give_up]


def _target(wishes: Wishes, rotation: Rotation, seen: Observed, absent: Sequence[str]) -> tuple[int, str]:
    """The level at which this run ends, and why it cannot do the last stage, if so."""
    highest = max((record.level for record in rotation.records.values()), default=START)
    is_interrupted = any(host.is_unfinished for host in seen.hosts)
    if seen.api.fault and not (rotation.expired or is_interrupted):
        raise RefusalError(
            f"No API server answers. {seen.api.fault} If certificates have expired, run renew_certificates.yml. If a "
            f"CA has, it must be among those that are replaced. Nothing was changed."
        )
    if rotation.is_return:
        return DROP, ""
    if wishes.rollback and (highest == DROP or rotation.expired):
        why = (
            "The last stage has begun"
            if highest == DROP
            else f"There is no way back to {titles(rotation.expired)}, which has expired"
        )
        raise RefusalError(f"{why}. Leave {wishes.job}_rollback out, and finish the rotation. Nothing was changed.")
    target = START if wishes.rollback else max(wishes.until, highest, SERVERS if rotation.expired else TRUST)
    if target not in (START, DROP) or highest == DROP:
        return target, ""
    before = min(TRUST, highest) if wishes.rollback else SERVERS
    if absent and before:
        return before, (
            f"The last stage would cut off {', '.join(absent)}, which this run cannot move. Bring each back, and into "
            f"the inventory, and run this again. Or give it up: -e {wishes.job}_give_up={','.join(absent)}"
        )
    if seen.api.fault and not rotation.expired and before:
        return before, "The last stage needs the API's list of nodes, and it gave none at the start. Run this again."
    return target, ""


def _has_work(stage: Stage, choices: Mapping[str, Choice]) -> bool:
    return stage.argument["step"] != "pods" or any(choices[stage.argument["purpose"]].reads.values())
