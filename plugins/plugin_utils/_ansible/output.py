"""All that Sprayguard takes from ansible-core beyond its plugin interfaces.

A callback cannot change what another one prints, so the mask is put in at the two places that all output passes.
"""

from __future__ import annotations

import copy
import functools
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ansible import constants
from ansible.executor.task_queue_manager import TaskQueueManager
from ansible.executor.task_result import TaskResult
from ansible.release import __version__
from ansible.utils.display import Display
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import supported


def require_known_version(version: str = __version__) -> None:
    """Ends the run: after an ordinary exception Ansible would go on without the callback, and print secrets."""
    if fault := supported.ansible_fault(version):
        raise SystemExit(f"ERROR! {fault}")


def filter_results(mask: Callable[[Any, Any], Any]) -> None:
    """Give every callback `mask(task, result)` in a copy of each result. Tasks keep the original."""
    send = TaskQueueManager.send_callback

    def masked(result: Any) -> Any:
        result = copy.copy(result)
        result._result = mask(result._task, result._result)
        return result

    @functools.wraps(send)
    def send_callback(self: Any, method_name: str, *args: Any, **kwargs: Any) -> Any:
        return send(self, method_name, *(masked(a) if isinstance(a, TaskResult) else a for a in args), **kwargs)

    TaskQueueManager.send_callback = send_callback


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
