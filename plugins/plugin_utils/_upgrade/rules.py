"""All that would stop an upgrade, at once."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.versions import numbers
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, some_names

CHECKS = ("skew", "apis", "flags", "budgets", "etcd", "etcd_version", "disk", "downloads")
OLDEST_KUBELET = 3  # minor versions behind the API server


@dataclass(frozen=True)
class Target:
    kubernetes: str
    etcd: str
    free_gb: float
    drains: bool


def judge(
    target: Target, hosts: Mapping[str, Mapping[str, Any]], kubelets: Mapping[str, str], skipped: Collection[str]
) -> None:
    """`hosts` has each one's answers, and `kubelets` each node's version."""
    if unknown := sorted(set(skipped) - set(CHECKS)):
        raise RefusalError(f"upgrade_guard_skip names {unknown[0]}. It takes only {', '.join(CHECKS)}.")
    problems: dict[tuple[str, str], list[str]] = {}
    answers = [(name, "skew", {"answer": version}) for name, version in kubelets.items()]
    answers += [(name, check, answer) for name, found in hosts.items() for check, answer in found.items()]
    for name, check, answer in (one for one in answers if one[1] not in skipped):
        texts = (
            [f"This could not be checked: {answer['fault']}."]
            if "fault" in answer
            else _problems(target, check, answer["answer"])
        )
        for text in texts:
            problems.setdefault((check, text), []).append(name)
    if problems:
        listed = (f"[{check}] {some_names(names)}: {text}" for (check, text), names in problems.items())
        ending = "Nothing was changed. To go on in spite of a check, name it in upgrade_guard_skip."
        raise RefusalError(f"The upgrade to {target.kubernetes} would not go through.", *listed, ending)


def _problems(target: Target, check: str, answer: Any) -> Iterator[str]:
    goal = numbers(target.kubernetes)
    if check == "skew" and not goal[1] - OLDEST_KUBELET <= numbers(answer)[1] <= goal[1]:
        yield f"A kubelet of {answer} does not go with that version. Bring it to the cluster's version first."
    for api in answer if check == "apis" else ():
        if api.get("removed_release") and numbers(api["removed_release"]) <= goal[:2]:
            name = f"{api['resource']} of {api['group'] or 'core'}/{api['version']}"
            yield f"A client asks for {name}, which {api['removed_release']} removes. The audit log names it."
    for program, complaints in answer.items() if check == "flags" else ():
        yield from (f"The new {program} says: {one}. Take that out of the inventory." for one in complaints)
    for budget in answer if check == "budgets" and target.drains else ():
        yield f"The disruption budget {budget} lets no pod go, and would block a drain. Scale up, or relax it."
    yield from (f"{fault}. Mend it first." for fault in (answer if check == "etcd" else ()))
    if check == "etcd_version":
        now, then = numbers(answer)[:2], numbers(target.etcd)[:2]
        if not now <= then <= (now[0], now[1] + 1):
            yield f"etcd cannot go from {answer} to {target.etcd}. It goes up by one minor version at a time."
    for folder, free in answer.items() if check == "disk" else ():
        if free < target.free_gb * 1e9:
            yield f"{folder} has less than {target.free_gb:g} GB free. Make room."
    for name, why in answer.items() if check == "downloads" else ():
        yield f"{name} cannot be fetched ({why}). Put it on your mirror."
