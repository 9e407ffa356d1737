"""All that Sprayguard takes from ansible-core beyond its plugin interfaces.

A callback cannot change what another one prints, so the mask is put in at the two places that all output passes, and
learns at the two that all variables pass.
"""

from __future__ import annotations

import contextlib
import copy
import functools
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.executor.task_result import TaskResult
from ansible.playbook.included_file import IncludedFile
from ansible.playbook.task import Task
from ansible.release import __version__
from ansible.template.vars import AnsibleJ2Vars
from ansible.utils.display import Display
from ansible.vars.hostvars import HostVarsVars
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import supported


def require_known_version(version: str = __version__) -> None:
    """Ends the run: after an ordinary exception Ansible would go on without the callback, and print secrets."""
    if fault := supported.ansible_fault(version):
        raise SystemExit(f"ERROR! {fault}")


def filter_events(mask: Callable[[Mapping[str, Any]], Any], see: Callable[[Any, Mapping[str, Any]], None]) -> None:
    """Give every callback masked copies of each result and task. `see` gets the real ones, and so does the run."""
    send = TaskQueueManager.send_callback

    def with_fields(thing: Any, *names: str) -> Any:
        fields = {name: getattr(thing, name) for name in names}
        hidden = mask(fields)
        with contextlib.suppress(AnsibleError):  # a value from a vault that cannot be opened
            if hidden == fields:
                return thing
        thing = copy.copy(thing)
        for name, value in fields.items():
            setattr(thing, name, hidden.get(name, type(value)()))
        return thing

    def masked(thing: Any) -> Any:
        if isinstance(thing, TaskResult):
            see(thing._task, thing._result)
            thing = copy.copy(thing)
            thing._result, thing._task = mask(thing._result), masked(thing._task)
            fields = {name: value for name, value in thing._task_fields.items() if name in ("name", "args")}
            thing._task_fields = {**thing._task_fields, **mask(fields)}
        elif isinstance(thing, Task):
            return with_fields(thing, "name", "args")
        elif isinstance(thing, IncludedFile):
            return with_fields(thing, "_args", "_vars")
        return thing

    @functools.wraps(send)
    def send_callback(self: Any, method_name: str, *args: Any, **kwargs: Any) -> Any:
        return send(self, method_name, *map(masked, args), **kwargs)

    TaskQueueManager.send_callback = send_callback


def watch_variables(find: Callable[[str, Any], list[str]], learn: Callable[[str], None]) -> None:
    """Whenever a template reads a variable, `learn` what `find` picks from its rendered value.

    A worker tells the main process through the queue that its output and its result take later.
    """

    def learn_all(display: Any, secrets: list[str]) -> None:
        for secret in secrets:
            learn(secret)
        if display._final_q:
            display._final_q.send_display("sprayguard_learn", secrets)

    def watching(read: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
        def method(variables: Any, name: str) -> Any:
            value = read(variables, name)
            if secrets := find(name, value):
                learn_all(Display(), secrets)
            return value

        return method

    Display.sprayguard_learn = learn_all
    for owner in (AnsibleJ2Vars, HostVarsVars):
        owner.__getitem__ = watching(owner.__getitem__)


def filter_text(mask: Callable[[str], str]) -> None:
    """Pass stdout, stderr and `log_path` through `mask`; warnings and errors before their lines are wrapped."""

    def masking(show: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(show)
        def method(self: Any, msg: Any, *args: Any, **kwargs: Any) -> Any:
            return show(self, mask(str(msg)), *args, **kwargs)

        return method

    def mask_record(record: logging.LogRecord) -> bool:
        record.msg, record.args = mask(record.getMessage()), None
        return True

    for name in ("display", "warning", "error", "deprecated"):
        setattr(Display, name, masking(getattr(Display, name)))
    for handler in logging.root.handlers:
        handler.addFilter(mask_record)


def keep_arguments_out_of_syslog() -> None:
    """Make `no_target_syslog` default to true. Ansible reads the setting anew for each task."""
    if constants.config.get_config_value_and_origin("DEFAULT_NO_TARGET_SYSLOG")[1] == "default":
        os.environ["ANSIBLE_NO_TARGET_SYSLOG"] = "true"


def unseen_variables(play: Any, seen: set[tuple[str, ...]]) -> Iterator[Mapping[str, Any]]:
    """The raw variables of a play, and of each host that is new or has joined a group since the last call."""
    manager = play.get_variable_manager()
    yield manager.get_vars(play=play, include_hostvars=False)
    for host in list(manager._inventory.hosts.values()):
        key = (host.name, *sorted(group.name for group in host.get_groups()))
        if key not in seen:
            seen.add(key)
            yield manager.get_vars(host=host, include_hostvars=False)
