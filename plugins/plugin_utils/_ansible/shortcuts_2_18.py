"""The shortcuts that lean on ansible-core's internals. None of them changes a task's result."""

from __future__ import annotations

import contextlib
import functools
import gc
import pickle
import sys
import threading
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from ansible import constants, template
from ansible.collections import list as collection_list
from ansible.errors import AnsibleError
from ansible.executor.process.worker import WorkerProcess
from ansible.executor.task_executor import TaskExecutor
from ansible.executor.task_result import TaskResult
from ansible.playbook.task import Task
from ansible.playbook.task_include import TaskInclude
from ansible.plugins import loader as plugin_loader
from ansible.plugins.loader import filter_loader, test_loader
from ansible.plugins.strategy import StrategyBase
from ansible.template.vars import AnsibleJ2Vars
from ansible.vars import manager
from ansible.vars.fact_cache import FactCache
from ansible.vars.hostvars import HostVars
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible import large_values, one_entry
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.template_cache import TemplateCache
from jinja2.filters import FILTERS
from jinja2.tests import TESTS

KUBESPRAYS_FILTERS = ("ansible.utils.ipaddr", "ansible.utils.ipwrap")
PYTHON = "discovered_interpreter_python"
LIGHT = {
    f"ansible.builtin.{name}"
    for name in ("assert", "debug", "fail", "group_by", "include_vars", "set_fact", "validate_argument_spec")
}
PURE_LOOKUP = "sprayguard.core.cluster"  # any other may have effects
BUDGET = 40  # loop items and reads of hostvars, beyond which a task is worth another core
NEW_OBJECTS = 20_000  # between two searches for garbage; Python's default is 700
NEEDS_WORKER = "{{ lookup('') }}"


def install() -> None:
    _share_templates()
    _remember_plugins(filter_loader, [*FILTERS, *KUBESPRAYS_FILTERS])
    _remember_plugins(test_loader, list(TESTS))
    _spare_workers()
    _prepare_facts_once()
    _render_one_entry()
    _hand_over_large_values()
    _render_addresses_once()
    _list_collections_once()
    _collect_less()


def _collect_less() -> None:
    """The playbook is loaded, and lasts. To search it for garbage takes time, and copies the pages that forks share."""
    gc.freeze()
    gc.set_threshold(NEW_OBJECTS)


def _share_templates() -> None:
    templates = TemplateCache()
    templates.install(template.AnsibleEnvironment)
    fork, work = WorkerProcess.start, WorkerProcess.run

    def start(worker: Any) -> None:
        templates.collect()
        fork(worker)

    def run(worker: Any) -> None:
        gc.freeze()  # or a collection would copy every page that the worker inherited
        work(worker)

    WorkerProcess.start, WorkerProcess.run = start, run


def _remember_plugins(loader: Any, common: list[str]) -> None:
    """Ansible seeks a filter through a whole collection for each template, and imports that anew in each worker."""
    seek, forget = loader.get_with_context, loader._clear_caches
    remembered = functools.cache(seek)

    def fill() -> None:
        for name in common:
            with contextlib.suppress(AnsibleError, KeyError):  # the task that uses it will say so
                remembered(name)

    def get_with_context(name: str, *args: Any, **kwargs: Any) -> Any:
        return seek(name, *args, **kwargs) if args or kwargs else remembered(name)

    def clear_caches() -> None:  # a role has brought plugins of its own
        forget()
        remembered.cache_clear()
        fill()

    loader.get_with_context, loader._clear_caches = get_with_context, clear_caches
    fill()


def _list_collections_once() -> None:
    """Mitogen has every collection's metadata read anew in each worker."""
    seek, fork = collection_list.list_collection_dirs, WorkerProcess.start
    remembered = functools.cache(lambda: list(seek()))

    def start(worker: Any) -> None:
        if "ansible_mitogen" in sys.modules:
            remembered()
        fork(worker)

    collection_list.list_collection_dirs = lambda *args, **kw: seek(*args, **kw) if args or kw else remembered()
    WorkerProcess.start = start


class _Facts(dict[str, Any]):
    """A host's facts, marked as not to be rendered, with the two forms that Ansible derives from them."""

    source: Any
    namespaced: dict[str, Any]
    cleaned: _Facts


def _prepare_facts_once() -> None:
    """Ansible copies a host's facts four times for each task, and for each use of `hostvars`."""
    wrap, namespace, clean = manager.wrap_var, manager.namespace_facts, manager.clean_facts
    store, add = FactCache.__setitem__, manager.VariableManager.set_host_facts
    prepared: dict[str, _Facts] = {}

    def get(cache: Any, host: str, default: Any = None) -> Any:
        try:
            source = cache[host]
        except KeyError:
            return default
        if host not in prepared or prepared[host].source is not source:
            facts = _Facts(wrap(source))
            facts.source, facts.namespaced = source, namespace(facts)["ansible_facts"]
            facts.cleaned = _Facts(wrap(clean(facts)))
            prepared[host] = facts
        return prepared[host]

    def store_anew(cache: Any, host: str, facts: Any) -> None:
        prepared.pop(host, None)
        store(cache, host, facts)

    def set_host_facts(self: Any, host: str, facts: Any) -> None:
        """Mitogen reports the same Python after every task, and at times once more within `ansible_facts`."""
        if isinstance(facts, dict) and list(facts.get("ansible_facts") or ()) == [PYTHON]:
            facts = {name: value for name, value in facts.items() if name != "ansible_facts"}
        known = prepared[host].source if host in prepared and host in self._fact_cache else None
        if not (known and PYTHON in known and facts == {PYTHON: known[PYTHON]}):
            add(self, host, facts)

    if not constants.INJECT_FACTS_AS_VARS:  # then Ansible neither cleans them, nor warns of what it would remove
        return
    FactCache.get, FactCache.__setitem__, manager.VariableManager.set_host_facts = get, store_anew, set_host_facts
    manager.wrap_var = lambda value: value if isinstance(value, _Facts) else wrap(value)
    # Even for no facts, Ansible would list every connection plugin.
    manager.clean_facts = lambda facts: facts.cleaned if isinstance(facts, _Facts) else clean(facts) if facts else {}
    manager.namespace_facts = lambda facts: (
        {"ansible_facts": dict(facts.namespaced)} if isinstance(facts, _Facts) else namespace(facts)
    )


def _render_one_entry() -> None:
    parse, resolve = template.AnsibleEnvironment._parse, template.AnsibleContext.resolve_or_missing

    def resolve_or_missing(context: Any, name: str) -> Any:
        if not name.startswith(one_entry.PREFIX):
            return resolve(context, name)
        entry, variables = name.removeprefix(one_entry.PREFIX), context.parent
        if isinstance(variables, AnsibleJ2Vars) and one_entry.NAME not in {**context.vars, **variables.maps[0]}:
            with contextlib.suppress(Exception):  # the whole meets the same fault, and reports it
                value = {entry: variables._templar.template(variables.maps[1][one_entry.NAME][entry])}
                context._update_unsafe(value)
                return value
        return context.resolve(one_entry.NAME)

    template.AnsibleEnvironment._parse = lambda *args: one_entry.narrow(parse(*args))
    template.AnsibleContext.resolve_or_missing = resolve_or_missing


def _hand_over_large_values() -> None:
    resolve, names = template.AnsibleContext.resolve_or_missing, large_values.FINISHED | large_values.HOST_LISTS

    def resolve_or_missing(context: Any, name: str) -> Any:
        variables = context.parent
        if name in names and isinstance(variables, AnsibleJ2Vars) and name not in {**context.vars, **variables.maps[0]}:
            value = variables.maps[1].get(name)
            if name in large_values.FINISHED and isinstance(value, dict):
                context.unsafe = True
                return value
            if (copy := large_values.copy_if_plain(value)) is not None:
                return copy
        return resolve(context, name)

    template.AnsibleContext.resolve_or_missing = resolve_or_missing


def _render_addresses_once() -> None:
    """The value lasts until another task is queued."""
    queue, name = StrategyBase._queue_task, large_values.SHARED
    latest: dict[str, Any] = {}

    def queue_task(self: Any, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> None:
        is_reader = task.name == large_values.KUBESPRAYS_READER or task.action in large_values.OUR_READERS
        if task._uuid not in latest:
            latest.clear()
        if is_reader and name in task_vars:
            if not latest:
                latest[task._uuid] = task_vars[name]
                with contextlib.suppress(AnsibleError):  # the task meets the same fault, and reports it
                    latest[task._uuid] = template.Templar(self._loader, task_vars).template(task_vars[name])
            task_vars[name] = latest[task._uuid]
        queue(self, host, task, task_vars, play_context)

    StrategyBase._queue_task = queue_task


class _NeedsWorker(BaseException):
    """Not an Exception, which Ansible would make the task's result."""


def _spare_workers() -> None:
    """Ansible forks a worker for each host and task, though most of Kubespray's are skipped or only set a variable."""
    queue, trial = StrategyBase._queue_task, threading.local()

    def ration(owner: Any, name: str, is_allowed: Callable[..., bool]) -> None:
        method = getattr(owner, name)

        def rationed(*args: Any, **kwargs: Any) -> Any:
            if getattr(trial, "budget", None) is not None:
                trial.budget -= 1
                if trial.budget < 0 or not is_allowed(*args):
                    raise _NeedsWorker
            return method(*args, **kwargs)

        setattr(owner, name, rationed)

    def queue_task(self: Any, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> None:
        outcome, trial.budget = None, BUDGET
        given = self, host, task, task_vars, play_context
        with contextlib.suppress(_NeedsWorker, Exception):  # the worker meets the same fault, and reports it
            outcome = _skipped(*given) or _light(*given)
        trial.budget = None
        if not outcome:
            queue(*given)
            return
        queued = {"host": host, "task": task, "task_vars": task_vars, "play_context": play_context}
        self._queued_task_cache[host.name, task._uuid] = queued
        result, item_events = outcome
        self._tqm.send_callback("v2_runner_on_start", host, task)
        for event, item in item_events:
            self._tqm.send_callback(event, self.normalize_task_result(item))
        self._pending_results += 1
        with self._results_lock:
            self._results.append(self.normalize_task_result(result))

    ration(template.Templar, "_lookup", lambda _templar, name, *_: name == PURE_LOOKUP)
    ration(Task, "post_validate", lambda task, *_: task.resolved_action in LIGHT)  # it comes just before the action
    ration(HostVars, "raw_get", lambda *_: True)
    ration(TaskExecutor, "_execute", lambda *_: True)
    StrategyBase._queue_task = queue_task


def _skipped(strategy: Any, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> Any:
    if not task.when or task.loop is not None or task.no_log or play_context.no_log:
        return None
    late = [name for names in constants.MAGIC_VARIABLE_MAPPING.values() for name in names]
    late += ["ansible_search_path", "ansible_delegated_vars"]  # only a worker has these
    variables = {**dict.fromkeys(late, NEEDS_WORKER), **task_vars, "vars": NEEDS_WORKER}
    templar = template.Templar(strategy._loader, variables)
    is_true, condition = task.evaluate_conditional_with_result(templar, variables)
    if is_true or (task.delegate_to and not templar.template(task.delegate_to)):
        return None
    result = {"changed": False, "skipped": True, "skip_reason": "Conditional result was False"}
    result |= {"false_condition": condition, "_ansible_no_log": task.no_log}
    return TaskResult(host.name, task._uuid, result, task.dump_attrs()), ()


def _light(strategy: Any, host: Any, task: Any, task_vars: dict[str, Any], play_context: Any) -> Any:
    """Ansible's own executor, on copies of what it changes."""
    is_light = task.resolved_action in LIGHT or isinstance(task, TaskInclude)
    may_wait = task.loop_control.pause or (is_light and any((task.until, task.retries, task.async_val, task.timeout)))
    if may_wait or task.loop_with not in (None, "items", "dict") or not (task.loop or is_light):
        return None
    task, events = task.copy(exclude_tasks=True), []
    listener = SimpleNamespace(send_callback=lambda *event: events.append(pickle.loads(pickle.dumps(event))))
    shared = strategy._loader, plugin_loader, listener, strategy._variable_manager
    variables = {**task_vars, "vars": NEEDS_WORKER}  # through `vars`, a template could change the originals
    result = TaskExecutor(host, task, variables, play_context.copy(), None, *shared).run()
    return pickle.loads(pickle.dumps(TaskResult(host.name, task._uuid, result, task.dump_attrs()))), events
