"""Gives some of Kubespray's tasks a further `when`, as they are queued."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ansible.plugins.strategy import StrategyBase
from ansible.release import __version__
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.needless import SAVINGS, Saving
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import supported


def table(savings: Iterable[Saving], roles: Path) -> dict[str, dict[Path, str]]:
    """By the task's name, then its file."""
    found: dict[str, dict[Path, str]] = {}
    for saving in savings:
        if saving.found_digest(roles) != saving.digest:
            Display().display(f"This Kubespray's tasks have changed, so this run lacks the saving that {saving.title}.")
            continue
        for file, conditions in saving.conditions.items():
            for name, condition in conditions.items():
                found.setdefault(name, {})[(roles / file).resolve()] = condition
    return found


@functools.cache
def install() -> None:
    folder = supported.kubespray_folder()
    if supported.ansible_fault(__version__) or not folder or supported.kubespray_fault(folder):
        return  # the guards say so
    queue, conditions = StrategyBase._queue_task, table(SAVINGS, folder / "roles")

    def queue_task(self: Any, host: Any, task: Any, *rest: Any, **named: Any) -> None:
        if by_file := conditions.get(task.name):
            condition = by_file.get(Path(task.get_path().rpartition(":")[0]).resolve())
            if condition and condition not in task.when:
                task.when = [
                    condition,
                    *task.when,
                ]  # its own may read what a task that we skipped would have registered
        queue(self, host, task, *rest, **named)

    StrategyBase._queue_task = queue_task
