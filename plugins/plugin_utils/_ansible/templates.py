"""Rendering with variables of our own choice."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ansible.parsing.splitter import parse_kv
from ansible.template import Templar
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.large_values import FINISHED


class Scope:
    """A set of variables that are not yet rendered."""

    def __init__(self, loader: Any, variables: Mapping[str, Any]) -> None:
        self.raw = dict(variables)
        self.templar = Templar(loader=loader, variables=self.raw)

    def __getitem__(self, expression: str) -> Any:
        return self.templar.template("{{ " + expression + " }}")

    def __contains__(self, name: object) -> bool:
        return name in self.raw

    def get(self, name: str, default: Any) -> Any:
        return self[name] if name in self.raw and name not in FINISHED else self.raw.get(name, default)

    def render(self, value: Any) -> Any:
        return self.templar.template(value)

    def file(self, source: str) -> str:
        """What the module `template` would write."""
        return str(self.templar.do_template(source, escape_backslashes=False))

    def route_lookups(self, through: Callable[..., Any]) -> None:
        """Have every lookup call `through(real, plugin, ...)`, also one in a variable that another refers to."""
        real = self.templar.environment.globals
        self.raw.update({name: partial(through, real[name]) for name in ("lookup", "query", "q")})


def split_term(term: str) -> tuple[str, str]:
    """Split a lookup's argument into its path, which may hold spaces, and its parameters."""
    head, __, rest = term.partition(" ")
    path = " ".join(filter(None, (head, parse_kv(rest).get("_raw_params"))))
    return path, term[len(path) :]
