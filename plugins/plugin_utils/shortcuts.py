"""The shortcuts that lean on ansible-core's internals. None of them changes a task's result."""

from __future__ import annotations

import contextlib
import functools
import os
from typing import Any

from ansible.errors import AnsibleError
from ansible.release import __version__
from ansible.utils.display import Display
from jinja2.filters import FILTERS
from jinja2.tests import TESTS

SERIES = "2.18."
KUBESPRAYS_FILTERS = ("ansible.utils.ipaddr", "ansible.utils.ipwrap")


@functools.cache
def install(version: str = __version__) -> None:
    if not version.startswith(SERIES) or not hasattr(os, "memfd_create"):
        Display().display(f"Sprayguard's shortcuts need ansible-core {SERIES}x on Linux. This run goes without them.")
        return
    from ansible.executor.process.worker import WorkerProcess
    from ansible.plugins.loader import filter_loader, test_loader
    from ansible.template import AnsibleEnvironment
    from ansible_collections.sprayguard.core.plugins.plugin_utils.template_cache import TemplateCache

    templates = TemplateCache()
    templates.install(AnsibleEnvironment)
    fork = WorkerProcess.start

    def start(worker: Any) -> None:
        templates.collect()
        fork(worker)

    WorkerProcess.start = start
    _remember_plugins(filter_loader, [*FILTERS, *KUBESPRAYS_FILTERS])
    _remember_plugins(test_loader, list(TESTS))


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
