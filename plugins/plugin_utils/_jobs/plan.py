"""The form of every job's plan. The same one is printed, with and without --check, and handed to the rollout."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

MOST_NAMED = 6


def batches(hosts: Sequence[str], serial: Sequence[object]) -> Iterator[list[str]]:
    """As Ansible's keyword `serial` makes them."""
    left = list(hosts)
    for size in map(str, chain(serial, repeat(serial[-1]))):
        if not left:
            return
        try:
            count = max(int(size[:-1]) * len(hosts) // 100, 1) if size.endswith("%") else int(size)
        except ValueError:
            raise RefusalError(f"serial is {size}. Set it to a number of nodes, or to a share such as 20%.") from None
        count = count if count > 0 else len(left)
        yield left[:count]
        left = left[count:]


@dataclass(frozen=True)
class Stage:
    """Its batches go one after another. The hosts of a batch go together."""

    title: str
    batches: Sequence[Sequence[str]]
    tasks: str = ""  # the file in the job's role; with none, the job's playbook does this outside the rollout
    argument: Any = None  # for those tasks

    @classmethod
    def together(cls, title: str, hosts: Sequence[str], tasks: str = "", argument: Any = None) -> Stage:
        return cls(title, [hosts] if hosts else [], tasks, argument)

    @classmethod
    def in_turn(cls, title: str, hosts: Sequence[str], tasks: str = "", argument: Any = None) -> Stage:
        return cls(title, [[host] for host in hosts], tasks, argument)

    def __str__(self) -> str:
        hosts, most = [host for batch in self.batches for host in batch], max(map(len, self.batches))
        more = f" and {len(hosts) - MOST_NAMED} more" if hosts[MOST_NAMED:] else ""
        pace = "" if len(self.batches) == 1 else f", {'one' if most == 1 else most} at a time"
        return f"{self.title}: {', '.join(hosts[:MOST_NAMED])}{more}{pace}"


@dataclass
class Plan:
    summary: list[str]
    stages: list[Stage]
    details: dict[str, Any] = field(default_factory=dict, repr=False)  # what the job's steps need
    warnings: list[str] = field(default_factory=list)
    needs_snapshot: bool = False

    def __post_init__(self) -> None:
        self.stages = [stage for stage in self.stages if stage.batches]

    def lines(self) -> Iterator[str]:
        yield from self.summary
        yield from (f"{number:>3}. {stage}" for number, stage in enumerate(self.stages, 1))

    def for_rollout(self) -> dict[str, Any]:
        steps = [
            {"title": stage.title, "hosts": list(batch), "tasks": stage.tasks, "argument": stage.argument}
            for stage in self.stages
            if stage.tasks
            for batch in stage.batches
        ]
        return {**self.details, "rollout": steps, "needs_snapshot": self.needs_snapshot}
