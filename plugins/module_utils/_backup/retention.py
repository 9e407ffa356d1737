"""Which backups may go."""

from __future__ import annotations

import time
from typing import Any, Mapping, NamedTuple

from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import made_at

SCHEDULED = "scheduled"  # the reason of a backup that the nodes made


class Policy(NamedTuple):
    newest: int  # with 0, all stay
    daily: int = 0
    weekly: int = 0


def series(label: Mapping[str, Any]) -> tuple[Any, ...]:
    """An upgrade that runs node by node must not push out the snapshot from before its first node."""
    versions = label["kube_versions"] if label["reason"] == "upgrade" else None
    return label["cluster_name"], label["identity"].get("ca"), label["reason"], versions


def expired(labels: Mapping[str, Mapping[str, Any]], new: Mapping[str, Any], policy: Policy) -> list[str]:
    """The names among `labels` that may go once the backup with the label `new` is known to be whole.

    Only an older one of the same series goes, and never the newest that has no problem.
    """
    if not policy.newest:
        return []
    older = {name: label for name, label in labels.items() if series(label) == series(new) and label["id"] < new["id"]}
    ranked = [new, *sorted(older.values(), key=lambda label: label["id"], reverse=True)]
    kept = ranked[: policy.newest] + [label for label in ranked if not label["problems"]][:1]
    for count, form in ((policy.daily, "%Y%j"), (policy.weekly, "%G%V")) if new["reason"] == SCHEDULED else ():
        best: dict[str, Mapping[str, Any]] = {}
        for label in sorted(ranked, key=lambda label: bool(label["problems"])):
            best.setdefault(time.strftime(form, time.gmtime(made_at(label))), label)
        kept += [best[period] for period in sorted(best, reverse=True)[:count]]
    return sorted((name for name, label in older.items() if label not in kept), reverse=True)
