"""Gives some of Kubespray's tasks a further `when`, or an `until`, as they are queued."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ansible.errors import AnsibleError
from ansible.plugins.strategy import StrategyBase
from ansible.release import __version__
from ansible.template import Templar
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.needless import REPEATS, SAVINGS, Saving
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import supported


class Rule(NamedTuple):
    condition: str
    work: str
    retries: int | str
    delay: int


@dataclass
class Ledger:
    """The work that tasks have done in this play. It counts once the task has ended well."""

    begun: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)  # by the host and the task's id
    done: set[tuple[str, ...]] = field(default_factory=set)

    def is_repeat(self, host: str, task: Any, work: str) -> bool:
        self.begun[host, task._uuid] = key = host, task.name, work
        return key in self.done

    def note(self, result: Any) -> None:
        if key := self.begun.pop((result._host.name, result._task._uuid), None):
            self.done.add(key)

    def clear(self) -> None:
        self.begun.clear()
        self.done.clear()


LEDGER = Ledger()


def table(savings: Iterable[Saving], roles: Path) -> dict[str, dict[Path, Rule]]:
    """By the task's name, then its file."""
    found: dict[str, dict[Path, Rule]] = {}
    for saving in savings:
        if saving.found_digest(roles) != saving.digest:
            Display().display(f"This Kubespray's tasks have changed, so this run lacks the saving that {saving.title}.")
            continue
        for file, conditions in saving.conditions.items():
            for name, condition in conditions.items():
                rule = Rule(condition, saving.work, saving.retries, saving.delay)
                found.setdefault(name, {})[(roles / file).resolve()] = rule
    return found


@functools.cache
def install() -> None:
    folder = supported.kubespray_folder()
    if supported.ansible_fault(__version__) or not folder or supported.kubespray_fault(folder):
        return  # the guards say so
    queue, rules = StrategyBase._queue_task, table(SAVINGS, folder / "roles")

    def queue_task(self: Any, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> None:
        by_file = rules.get((task.get_ds() or {}).get("name", ""))  # as written: task.name is rendered by now
        if rule := by_file and by_file.get(Path(task.get_path().rpartition(":")[0]).resolve()):
            if rule.retries:
                task.until, task.retries, task.delay = [rule.condition], rule.retries, rule.delay
            elif rule.condition not in task.when:
                task.when = [rule.condition, *task.when]  # its own may read what a skipped task would have registered
            task_vars[REPEATS] = False
            with contextlib.suppress(AnsibleError):  # the task meets the same fault, and reports it
                if work := Templar(self._loader, task_vars).template(rule.work):
                    task_vars[REPEATS] = LEDGER.is_repeat(host.name, task, str(work))
        queue(self, host, task, task_vars, play_context)

    StrategyBase._queue_task = queue_task
