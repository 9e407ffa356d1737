"""From the list and from what the cluster grants: whose access ends, who gets a file, and which bindings change."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._access.api import Binding
from ansible_collections.sprayguard.core.plugins.plugin_utils._access import grants
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.grants import Grant
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.kubeconfigs import Held, path_of
from ansible_collections.sprayguard.core.plugins.plugin_utils._access.people import Person
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, some_names

CLOCK_SKEW = 600


@dataclass
class Observed:
    host: str  # the control plane that answered
    now: float  # by its clock
    grants: Sequence[Grant]
    ours: Sequence[Binding]
    others: Sequence[Binding]
    roles: Collection[str]
    namespaces: Collection[str]

    @classmethod
    def of(cls, host: str, found: Mapping[str, Any]) -> Observed:
        ours, others = ([Binding(**binding) for binding in found[kind]] for kind in ("ours", "others"))
        stored = grants.read(found["record"]) if found["revision"] else []
        return cls(host, found["now"], stored, ours, others, found["roles"], found["namespaces"])

    @property
    def live(self) -> dict[str, Grant]:
        return {grant.name: grant for grant in self.grants if not grant.is_ended}

    def bound_to(self, grant: Grant) -> list[Binding]:
        return [binding for binding in self.ours if ["Group", grant.group] in binding.subjects]

    def foreign(self, grant: Grant) -> str:
        """The bindings of others that give its certificates rights."""
        subjects = ["User", grant.name], ["Group", grant.group]
        found = [binding for binding in self.others if any(subject in binding.subjects for subject in subjects)]
        return some_names([f"{item.namespace}/{item.name}".lstrip("/") for item in found])


def when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"


def listing(seen: Observed) -> list[str]:
    lines = []
    for name, grant in sorted(seen.live.items()):
        bindings = seen.bound_to(grant)
        rights = [f"{item.role} in {item.namespace or 'the whole cluster'}" for item in bindings]
        period = f"{'until' if grant.until > seen.now else 'expired on'} {when(grant.until)}"
        lines.append(f"  {name}: {some_names(rights) or 'no rights'}, {period if grant.until else 'no file yet'}")
    return ["Access now:", *lines] if lines else ["Nobody has access through access.yml now."]


def plan(
    people: Sequence[Person], seen: Observed, files: Mapping[str, Held], folder: str, reissue: Collection[str]
) -> Plan:
    _refuse_what_cannot_be_given(people, seen, files, folder, reissue)
    live = seen.live
    given = {person: _grant_for(person, live.get(person.name), seen.now, person.name in reissue) for person in people}
    groups = {grant.group for grant in given.values()}
    ending = [grant for grant in live.values() if grant.group not in groups]
    ended = [replace(grant, is_ended=True) for grant in seen.grants if grant.group not in groups]
    ended = [grant for grant in ended if grant.until + CLOCK_SKEW > seen.now]  # their files could still sign in
    wanted = [binding for person, grant in given.items() for binding in _bindings(person, grant)]
    unbind = [item for item in seen.ours if item not in wanted]
    bind = [item for item in wanted if item not in seen.ours]
    due = [person for person, grant in given.items() if _is_due(person, grant, files.get(person.name), seen.now)]
    stale = [name for name, file in files.items() if file.group and file.group not in groups]
    changed = [person for person, grant in given.items() if any(item in bind for item in _bindings(person, grant))]
    summary = [
        *listing(seen),
        *(f"Ends: every file that {grant.name} was given so far" for grant in ending),
        *(f"Rights: {person.name} gets {person.rights}" for person in changed),
        *(f"New file: {path_of(folder, person.name)}, until {when(seen.now + person.seconds)}" for person in due),
    ]
    # Rights change first, and with no need of a signature, so that nothing holds up the end of someone's access.
    is_binding = bool(ending or unbind or bind or stale)
    stages = [
        Stage.together("Change the role bindings", [seen.host] * is_binding, "step", "bind"),
        Stage.together("Issue the files", [seen.host] * bool(due), "step", "issue"),
    ]
    details = {
        "grants": list(map(vars, [*given.values(), *ended])),
        "unbind": list(map(vars, unbind)),
        "bind": list(map(vars, bind)),
        "powerless": [_proof(grant, seen) for grant in ending if not seen.foreign(grant)],
        "stale": stale,
        "due": [{**vars(person), "group": given[person].group} for person in due],
        "faults": list(dict.fromkeys(_still_bound(ended, seen))),
    }
    warnings = [
        f"{grant.name} also has rights through {foreign}, which access.yml did not make and cannot end."
        for grant in given.values()
        if (foreign := seen.foreign(grant))
    ]
    return Plan([*summary, *([] if is_binding or due else ["Nothing is to be changed."])], stages, details, warnings)


def _refuse_what_cannot_be_given(
    people: Sequence[Person], seen: Observed, files: Mapping[str, Held], folder: str, reissue: Collection[str]
) -> None:
    faults = [
        f"access_reissue has {name}, who is not in access_users. Correct the name."
        for name in reissue
        if name not in {person.name for person in people}
    ]
    for person in people:
        if person.role not in seen.roles:
            faults.append(f"{person.name}: there is no ClusterRole {person.role}. See `kubectl get clusterroles`.")
        if missing := [name for name in person.namespaces if name not in seen.namespaces]:
            faults.append(f"{person.name}: there is no namespace {some_names(missing)}. Create it, or take it out.")
        if person.name in files and not files[person.name].group:
            faults.append(f"{path_of(folder, person.name)} is damaged, or not from access.yml. Move it away.")
    if faults:
        raise RefusalError(*faults[:10], "Nothing was changed.")


def _grant_for(person: Person, grant: Grant | None, now: float, is_reissued: bool) -> Grant:
    """A file that would outlast a shortened lifetime must end too."""
    if grant and not is_reissued and grant.until <= now + person.seconds + CLOCK_SKEW:
        return grant
    return Grant(person.name, grants.new_group())


def _bindings(person: Person, grant: Grant) -> list[Binding]:
    name = f"{grant.group}:{person.name}"
    return [Binding(name, place, person.role, [["Group", grant.group]]) for place in person.namespaces or [""]]


def _is_due(person: Person, grant: Grant, file: Held | None, now: float) -> bool:
    return not (file and file.group == grant.group and file.is_current and file.until - now > person.seconds / 2)


def _proof(grant: Grant, seen: Observed) -> dict[str, Any]:
    namespaces = {binding.namespace or "default" for binding in seen.bound_to(grant)}
    return {"user": grant.name, "group": grant.group, "namespaces": sorted(namespaces) or ["default"]}


def _still_bound(ended: Sequence[Grant], seen: Observed) -> Iterator[str]:
    for grant in ended:
        if foreign := seen.foreign(grant):
            yield (
                f"An ended file of {grant.name} still has rights until {when(grant.until)}, through {foreign}. "
                f"access.yml did not make that binding. Take {grant.name} out of it."
            )
