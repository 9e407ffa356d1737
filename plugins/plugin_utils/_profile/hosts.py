"""Reads a host's variables from Ansible, telling the operator's values from Kubespray's defaults."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.host_view import (
    HostView,
    extra_variables,
    inventory_variables,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray import switches
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.model import LATE, Host

# Facts are not gathered yet, and a `default` filter or a stale cache would hide that.
_NEEDS_FACTS = re.compile(r"\{[{%].*\b(ansible_(?!host\b)\w+|main_(access_)?ips?)\b", re.DOTALL)
OUR_ALLOW_LIST = "sprayguard.core.kubelet_allow_list"


class _Rendered(Mapping[str, Any]):
    """Renders a variable only when asked: others hold password lookups."""

    def __init__(self, names: Collection[str], render: Callable[[str], Any]) -> None:
        self._names = names
        self._render = render
        self._known: dict[str, Any] = {}

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Any:
        if name not in self._names:
            raise KeyError(name)
        if name not in self._known:
            self._known[name] = self._render(name)
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def read_host(task: Any, name: str) -> Host:
    view = HostView(task, name)
    variables, given = view.raw, set(inventory_variables(task, name))
    if OUR_ALLOW_LIST in str(variables.get("kubelet_secure_addresses")):  # from an earlier pass in the same run
        given.discard("kubelet_secure_addresses")

    def render(variable: str) -> Any:
        value = _plain(variables[variable], view.templar)
        return value if value == LATE or variable not in given else switches.as_read(variable, value)

    return Host(
        name,
        set(variables["group_names"]),
        given=_Rendered(given, render),
        defaults=_Rendered(variables.keys(), render),
        forced=frozenset(extra_variables(task)),
    )


def _plain(value: Any, templar: Any) -> Any:
    """As JSON's types, entry by entry, with LATE for what cannot be rendered yet."""
    if isinstance(value, Mapping):
        return {str(key): _plain(entry, templar) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry, templar) for entry in value]
    if value is None or isinstance(value, bool | int | float):
        return value
    if templar is None or not templar.is_possibly_template(value):
        return str(value)
    try:
        return LATE if _NEEDS_FACTS.search(value) else _plain(templar.template(value), None)
    except AnsibleError:
        return LATE
