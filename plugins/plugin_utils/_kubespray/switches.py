"""Switches that are set to text, as `x=false` is in an INI file or after -e. To most of Kubespray, any text is true."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import Any

from ansible.module_utils.parsing.convert_bool import BOOLEANS_FALSE
from ansible_collections.sprayguard.core.plugins.plugin_utils._kubespray.source import roles_folder

_ON = ("true", "yes", "on", "1")  # for the filter `bool`
_DEFAULT = re.compile(r"^(\w+): *(?:true|false)\b", re.M | re.I)
_BARE_TEST = re.compile(
    r"""(?:\b(?:if|elif|and|or|not|when:)|^\ *-)\ ["'(]*(\w+)(?:\ *\|\ *d(?:efault)?\([^()]*\))?
    (?=["')]*\ *(?:$|-?%}|}}|and\b|or\b|else\b|\|\ *ternary))""",
    re.M | re.X,
)


def _texts(*patterns: str) -> Iterator[str]:
    files = (file for pattern in patterns for file in roles_folder().parent.glob(pattern))
    return (file.read_text(encoding="utf-8") for file in files)


@functools.cache
def with_boolean_default() -> frozenset[str]:
    return frozenset(name for text in _texts("roles/**/defaults/**/*.yml") for name in _DEFAULT.findall(text))


@functools.cache
def tested_bare() -> frozenset[str]:
    """The variables that Kubespray tests somewhere without the filter `bool`."""
    texts = _texts("roles/**/*.yml", "roles/**/*.j2", "playbooks/*.yml")
    return frozenset(name for text in texts for name in _BARE_TEST.findall(text))


def is_misread(name: str, value: Any) -> bool:
    """Whether Kubespray takes this for true, though it does not say so."""
    if not isinstance(value, str) or not value or value.lower() in _ON:
        return False
    return (value.strip().lower() in BOOLEANS_FALSE or name in with_boolean_default()) and name in tested_bare()


def as_read(name: str, value: Any) -> Any:
    return True if is_misread(name, value) else value
