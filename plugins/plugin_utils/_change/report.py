"""The differences of all hosts together: plan.json, and the same in words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._change import variables
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.changes import APPLY, CLUSTER, Change
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.host import Found
from ansible_collections.sprayguard.core.plugins.plugin_utils._change.objects import PROXY
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.usage import Usage
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, some_names

VERSION = 1
LONGEST_VALUE, MOST_NEW = 100, 20  # on the console


@dataclass
class Differences:
    cluster: Cluster
    hosts: Mapping[str, Found]

    @property
    def unknown(self) -> dict[str, str]:
        return {name: found.fault for name, found in self.hosts.items() if found.fault}

    @cached_property
    def nodes(self) -> list[dict[str, str]]:
        """Those to add or to remove."""
        listed = next((found.nodes for found in self.hosts.values() if found.nodes is not None), None)
        changes, nodes, core = [], set(self.cluster.nodes), set(self.cluster.core)
        for name, found in self.hosts.items():
            is_missing = listed is not None and name in nodes and found.node not in listed
            if not found.fault and (not found.has_joined or is_missing):
                changes.append({"node": name, "change": "add", "by": CLUSTER if name in core else "scale.yml"})
        ours = {found.node or name.lower() for name, found in self.hosts.items()}
        return changes + [
            {"node": node, "change": "remove", "by": "remove_node.yml"} for node in listed or () if node not in ours
        ]

    @cached_property
    def unjudged(self) -> list[dict[str, Any]]:
        hosts: dict[str, list[str]] = {}
        for host, found in self.hosts.items():
            for name in found.variables or ():
                hosts.setdefault(name, []).append(host)
        named = variables.unjudged(sorted(hosts), Usage())
        return [{"variable": name, "hosts": hosts[name], "by": by} for name, by in named.items()]

    @property
    def unrecorded(self) -> list[str]:
        return [name for name, one in self.hosts.items() if one.has_joined and not one.fault and one.variables is None]

    @property
    def first(self) -> list[str]:
        """The playbooks that must run before apply.yml may."""
        others = [change.by for found in self.hosts.values() for change in found.changes if change.by != APPLY]
        return sorted({*others, *(node["by"] for node in self.nodes if node["by"] == CLUSTER)}, reverse=True)

    @property
    def count(self) -> int:
        return sum(len(one.changes) + len(one.stale) for one in self.hosts.values()) + len(self.nodes + self.unjudged)

    def report(self, plan: Plan) -> dict[str, Any]:
        hosts = {
            name: {
                "changes": list(map(asdict, found.changes)),
                "not_loaded": found.stale,
                "state": found.state,
                "inventory": found.wishes,
            }
            for name, found in self.hosts.items()
        }
        return {
            "version": VERSION,
            "cluster": self.cluster.name,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "status": "unknown" if self.unknown else "changes" if self.count else "no_changes",
            "hosts": hosts,
            **{name: getattr(self, name) for name in ("nodes", "unjudged", "unrecorded", "unknown", "first")},
            "steps": [{"title": stage.title, "batches": stage.batches} for stage in plan.stages],
            "drains": False,
        }

    def require_same(self, saved: Any, path: str) -> None:
        """A part that an interrupted run of this very plan has brought to the inventory does not count as changed."""
        try:
            if saved["version"] != VERSION:
                raise RefusalError(f"{path} is from a later Sprayguard. Use that release. Nothing was changed.")
            before = {name: (one["inventory"], dict(one["state"])) for name, one in saved["hosts"].items()}
            nodes = saved["nodes"]
        except (LookupError, TypeError, ValueError, AttributeError):
            raise RefusalError(f"{path} is no plan. Set apply_plan to a plan.json. Nothing was changed.") from None
        what = "its nodes have" if before.keys() != self.hosts.keys() or nodes != self.nodes else ""
        for name, found in self.hosts.items() if not what else ():
            wishes, state = before[name]
            is_due = {part for part, work in found.work.items() if work.files}
            is_due |= {change.component for change in found.changes} & {PROXY}
            if wishes != found.wishes:
                what = what or f"the inventory of {name} has"
            elif any(state.get(part) != found.state[part] for part in is_due):
                what = what or f"the settings on {name} have"
        if what:
            raise RefusalError(f"Since {path} was made, {what} changed. Run plan.yml again. Nothing was changed.")

    def lines(self) -> Iterator[str]:
        """Hosts with the same differences share them."""
        holders: dict[tuple[str, ...], list[str]] = {}
        for name, found in self.hosts.items():
            for block in _blocks(found):
                holders.setdefault(block, []).append(name)
        alike: dict[tuple[str, ...], list[str]] = {}
        for block, names in holders.items():
            alike.setdefault(tuple(names), []).extend(block)
        for hosts, lines in alike.items():
            yield from (f"{some_names(hosts)}:", *lines)
        yield from (f"To {one['change']}: {one['node']}, with {one['by']}" for one in self.nodes)
        for one in self.unjudged:
            yield f"Changed, but not judged: {one['variable']} on {some_names(one['hosts'])}. {one['by']} applies it."
        if self.unrecorded:
            yield (
                f"No deploy by Sprayguard is on record for {some_names(self.unrecorded)}, so only the components' "
                "settings were compared. After one run of cluster.yml, every other variable is too."
            )
        elif not (self.count or self.unknown):
            yield "No changes."


def _blocks(found: Found) -> Iterator[tuple[str, ...]]:
    if found.fault:
        yield (f"  UNKNOWN: {found.fault}",)
    for (component, file, by_hand), changes in groupby(found.changes, attrgetter("component", "file", "by_hand")):
        where = f" ({file}{', edited by hand' * by_hand})" if file else ""
        yield (f"  {component}{where}", *(f"    {line}" for line in _listed(list(changes))))
    yield from ((f"  {one['component']} must restart: {one['why']}",) for one in found.stale)


def _listed(changes: Sequence[Change]) -> list[str]:
    """A new file, such as an audit policy, has hundreds of settings."""
    lines = list(map(_words, changes))
    if len(lines) > MOST_NEW and all(change.old is None for change in changes):
        return [*lines[:MOST_NEW], f"and {len(lines) - MOST_NEW} more new settings, which plan.json lists"]
    return lines


def _words(change: Change) -> str:
    old, new = ("(unset)" if value is None else value or '""' for value in (change.old, change.new))
    if change.old and change.new and max(len(old), len(new)) > LONGEST_VALUE:  # a list, of which a little has changed
        before, after = (value.replace(",", " ").split() for value in (old, new))
        lost, gained = [one for one in before if one not in after], [one for one in after if one not in before]
        old, new = (f"... {' '.join(some)} ..." for some in (lost, gained)) if lost or gained else (old, new)
    return f"{change.setting}: {old} -> {new}" + ("" if change.by == APPLY else f"  [{change.by}]")
