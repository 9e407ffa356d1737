"""The controls as types, and one host's variables as the profile sees them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._profile.addresses import KUBELET_GROUPS

PROFILES = ("none", "cis", "cis_strict")
EXTRA_ARGS = {
    "apiserver": "kube_kubeadm_apiserver_extra_args",
    "controller": "kube_kubeadm_controller_extra_args",
    "scheduler": "kube_kubeadm_scheduler_extra_args",
}
_KUBELET_GROUPS = set(KUBELET_GROUPS)
GROUPS = {
    "control_plane": {"kube_control_plane"},
    "nodes": _KUBELET_GROUPS,
    "etcd": {"etcd"},
    "all": {*_KUBELET_GROUPS, "etcd"},
}
LATE = "<depends on facts>"  # stands for any value that cannot be known before Kubespray runs


@dataclass(frozen=True)
class Control:
    """The head of controls.yml explains the fields."""

    setting: str
    value: Any
    cis: list[str]
    reason: str
    breaks: str
    rule: str = "equal"
    hosts: str = "control_plane"
    stock: bool = False
    flags: dict[str, dict[str, str | None]] = field(default_factory=dict)
    kubelet_key: str = ""
    needs: list[str] = field(default_factory=list)
    wakes: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.setting} (CIS {', '.join(self.cis)})" if self.cis else self.setting


@dataclass(frozen=True)
class Addon:
    switch: str
    variable: str
    namespace: str
    level: str

    def place(self, get: Callable[[str, Any], Any]) -> str:
        """Its namespace, or "" if it is off. `get` gives a variable's value, or else the default."""
        switch, __, value = self.switch.partition("=")
        is_on = get(switch, None) == value if value else is_true(get(switch, None))
        return str(get(self.variable, self.namespace)) if is_on else ""


@dataclass(frozen=True)
class Profile:
    controls: list[Control]
    addons: list[Addon]
    name: str = "cis"

    @classmethod
    def parse(cls, text: str, name: str = "cis") -> Profile:
        data = yaml.safe_load(text)
        listed = [*data["controls"], *(data["strict"] if name == "cis_strict" else ())]
        controls = {item["setting"]: Control(**item) for item in listed}
        return cls(list(controls.values()), [Addon(**item) for item in data["addons"]], name)


@dataclass
class Host:
    name: str
    groups: set[str]
    given: Mapping[str, Any]  # by the inventory or -e
    defaults: Mapping[str, Any] = field(default_factory=dict)  # Kubespray's, as far as kubespray_defaults has them
    forced: frozenset[str] = frozenset()  # the names given with -e, which no fact can outrank
    settings: dict[str, Any] = field(default_factory=dict)  # what the profile adds
    overrides: dict[str, str] = field(default_factory=dict)  # by setting: how the inventory departs from it

    def get(self, name: str, default: Any = None) -> Any:
        """The value that Kubespray will see."""
        return next((layer[name] for layer in (self.settings, self.given, self.defaults) if name in layer), default)

    def is_on(self, name: str) -> bool:
        return is_true(self.get(name))

    def is_in(self, hosts: str) -> bool:
        return bool(self.groups & GROUPS[hosts])

    def entries(self, name: str) -> dict[str, Any]:
        value = self.get(name)
        return value if isinstance(value, dict) else {}

    def items(self, name: str) -> list[Any]:
        value = self.get(name)
        return value if isinstance(value, list) else []


def is_true(value: Any) -> bool:
    return str(value).lower() in ("true", "yes", "on", "1")


def same(one: Any, other: Any) -> bool:
    """Equal as Kubespray would render them: an INI inventory gives text for numbers and booleans."""
    if isinstance(other, bool):
        return one != LATE and is_true(one) == other
    if isinstance(other, dict | list):
        return bool(one == other)
    return str(one) == str(other) or (other in ("true", "false") and str(one).lower() == other)
