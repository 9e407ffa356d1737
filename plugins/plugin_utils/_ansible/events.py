"""A run's text and events for the console, which has to come before the stdout callback. No plugin can."""

from __future__ import annotations

import functools
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible.constants import LOCALHOST
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import host_addresses

_KINDS = {
    "v2_playbook_on_play_start": "play",
    "v2_playbook_on_task_start": "task",
    "v2_playbook_on_handler_task_start": "task",
    "v2_playbook_on_vars_prompt": "prompt",
    "v2_playbook_on_stats": "stats",
    "v2_runner_on_start": "start",
    "v2_runner_on_ok": "ok",
    "v2_runner_on_skipped": "skipped",
    "v2_runner_on_failed": "failed",
    "v2_runner_on_unreachable": "failed",
}
_ON_CONTROLLER = ("resolve_keys", "backup_write", "fetch")  # actions that only read the host


@dataclass
class Event:
    kind: str
    subject: Any
    began: float  # when the last task did
    host: str = ""
    task: str = ""
    role: str = ""
    action: str = ""
    step: str = ""  # the title of the step in a job's plan that the task belongs to
    is_once: bool = False
    # Ansible counts each of these two as a change of the host.
    has_regrouped: bool = False
    has_changed_controller: bool = False
    shown: Mapping[str, Any] = field(default_factory=dict)  # the result, after no_log
    whole: Mapping[str, Any] = field(default_factory=dict, repr=False)

    @property
    def is_kubesprays(self) -> bool:
        return self.role.startswith("kubernetes_sigs.")


def _event(kind: str, subject: Any, began: float) -> Event:
    event, task = Event(kind, subject, began), subject if kind == "task" else None
    if kind == "start":
        event.host = subject.get_name()
    elif kind in ("ok", "skipped", "failed"):
        task, event.host = subject._task, subject._host.get_name()
    if task:
        event.role, event.action = task._role.get_name() if task._role else "", task.action.rpartition(".")[2]
        event.task = (task.name if kind == "task" else subject._task_fields.get("name", task.name)) or task.action
        event.is_once = task.run_once is True
        event.step = task.get_vars().get("_job_rollout_step", {}).get("title", "") if kind == "task" else ""
    if kind == "ok" and subject.is_changed():
        is_local = subject._task_fields.get("delegate_to") in LOCALHOST or event.action in _ON_CONTROLLER
        event.has_regrouped = event.action in ("group_by", "add_host")
        event.has_changed_controller = is_local and not event.has_regrouped
    if kind == "failed" or (kind == "ok" and event.action == "debug"):
        event.shown, event.whole = subject.clean_copy()._result, subject._result
    return event


def route(
    text: Callable[[str, bool], AbstractContextManager[str | None]],
    warning: Callable[[str], bool],
    event: Callable[[Event], None],
) -> None:
    """`text` learns whether a callback or a warning prints it. Only the main process calls these."""
    state, began = threading.local(), [time.time()]
    display, warn, send = Display.display, Display.warning, TaskQueueManager.send_callback

    def as_ansible(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        before, state.is_ansibles = getattr(state, "is_ansibles", False), True
        try:
            return function(*args, **kwargs)
        finally:
            state.is_ansibles = before

    @functools.wraps(display)
    def show(self: Any, msg: str, *args: Any, **kwargs: Any) -> Any:
        if self._final_q or kwargs.get("log_only"):
            return display(self, msg, *args, **kwargs)
        with text(msg, getattr(state, "is_ansibles", False)) as shown:
            return display(self, msg if shown is None else shown, *args, **{**kwargs, "log_only": shown is None})

    @functools.wraps(warn)
    def show_warning(self: Any, msg: str, *args: Any, **kwargs: Any) -> Any:
        return as_ansible(warn, self, msg, *args, **kwargs) if self._final_q or warning(msg) else None

    @functools.wraps(send)
    def send_callback(self: Any, method_name: str, *args: Any, **kwargs: Any) -> Any:
        if kind := _KINDS.get(method_name):
            began[0] = time.time() if kind == "task" else began[0]
            try:
                event(_event(kind, args[0], began[0]))
            except Exception as error:  # as Ansible does for a callback, since a deploy must not end for this
                Display().warning(f"Sprayguard's console failed with {type(error).__name__}: {error}")
        return as_ansible(send, self, method_name, *args, **kwargs)

    Display.display, Display.warning, TaskQueueManager.send_callback = show, show_warning, send_callback


def surroundings(play: Any) -> tuple[Path | None, dict[str, str]]:
    """The folder of the reports, if the run has found it out, and the hosts' names by address."""
    known = play.get_variable_manager()._nonpersistent_fact_cache.values()
    found = (facts.get("_discover_cluster", {}).get("settings", {}).get("artifacts_dir") for facts in known)
    return next((Path(str(folder)).expanduser() for folder in found if folder), None), host_addresses(play)
