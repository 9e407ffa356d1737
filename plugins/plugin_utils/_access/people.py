"""The operator's list, `access_users`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

MOST_PEOPLE = 500
UNITS = {"m": 60, "h": 3600, "d": 86400}
SHORTEST, LONGEST = 10 * UNITS["m"], 90 * UNITS["d"]  # Kubernetes signs for no less
FIELDS = ("name", "cluster_role", "namespaces", "lifetime")
# Also a file's name. With no colon, it is never one of Kubernetes' own identities.
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._@+-]{0,63}")


@dataclass(frozen=True)
class Person:
    name: str
    role: str
    namespaces: tuple[str, ...]  # none for the whole cluster
    seconds: int

    @property
    def rights(self) -> str:
        return f"{self.role} in {', '.join(self.namespaces) or 'the whole cluster'}"


def read(entries: object, lifetime: object) -> list[Person]:
    if not isinstance(entries, list):
        raise RefusalError("access_users is not a list. In an INI inventory, move it to group_vars/k8s_cluster/.")
    if len(entries) > MOST_PEOPLE:
        raise RefusalError(f"access_users has {len(entries)} entries, and the limit is {MOST_PEOPLE}. Use OIDC.")
    usual = _seconds(lifetime, "access_lifetime")
    people = [_person(entry, f"Entry {number} of access_users", usual) for number, entry in enumerate(entries, 1)]
    for name, count in Counter(person.name.lower() for person in people).items():
        if count > 1:
            raise RefusalError(f"access_users has {name} {count} times, whatever the letter case. Keep one.")
    return people


def _person(entry: object, where: str, usual: int) -> Person:
    if not isinstance(entry, Mapping):
        raise RefusalError(f"{where} is not a mapping. Write it as {{name: NAME, cluster_role: ROLE}}.")
    if unknown := [str(field) for field in entry if field not in FIELDS]:
        raise RefusalError(f"{where} has the unknown field {unknown[0]}. The fields are {', '.join(FIELDS)}.")
    name, role = entry.get("name"), entry.get("cluster_role")
    if not isinstance(name, str) or not NAME.fullmatch(name):
        raise RefusalError(
            f"{where} needs a name: a text of up to 64 letters, digits and . _ @ + -, with a letter or a digit first."
        )
    if not isinstance(role, str) or not role:
        raise RefusalError(f"{where}, {name}, needs a cluster_role, such as view, edit, admin or cluster-admin.")
    namespaces = entry.get("namespaces", [])
    namespaces = [namespaces] if isinstance(namespaces, str) else namespaces
    is_listed = isinstance(namespaces, list) and all(isinstance(item, str) and item for item in namespaces)
    if "namespaces" in entry and not (is_listed and namespaces):  # an empty list must not mean all of them
        raise RefusalError(f"{where}, {name}, needs names in namespaces. For the whole cluster, leave that field out.")
    seconds = _seconds(entry["lifetime"], f"The lifetime of {name}") if "lifetime" in entry else usual
    return Person(name, role, tuple(sorted(set(namespaces))), seconds)


def _seconds(text: object, what: str) -> int:
    found = re.fullmatch(r"([0-9]{1,6}) ?([mhd])", str(text).strip().lower())
    if not found or not SHORTEST <= (seconds := int(found[1]) * UNITS[found[2]]) <= LONGEST:
        raise RefusalError(f"{what} is {text}. Give one from 10m to 90d, such as 30m, 8h or 7d.")
    return seconds
