"""Turns the operator's paths into this host's, and this host's into text."""

from __future__ import annotations

import os
from typing import Iterable

_SYSTEM_TEMP = ("/tmp", "/var/tmp", "/dev/shm")  # only root can have made one of these a link


def is_optional(path: str) -> bool:
    """Whether the path comes from the host's environment, which may lack the variable or name a foreign folder."""
    return path.startswith(("$", "~$"))


def expand(paths: Iterable[str], strict: bool = True) -> list[str]:
    """Expand variables and ~, and resolve links above the last name.

    Without `strict`, an entry may be a list as in KUBECONFIG, and a relative one is dropped instead of refused.
    """
    result = []
    for given in paths:
        expanded = os.path.expanduser(os.path.expandvars(given))
        for path in [expanded] if strict else expanded.split(os.pathsep):
            if os.path.normpath(path) in _SYSTEM_TEMP:
                result.append(os.path.realpath(path))
            elif os.path.isabs(path):
                folder, name = os.path.split(os.path.normpath(path))
                result.append(os.path.join(os.path.realpath(folder), name))
            elif strict and not is_optional(given):
                raise ValueError(f"The path {given!r} is not absolute. Start it with /, ~ or a variable like $TMPDIR.")
    return list(dict.fromkeys(result))


def printable(path: str) -> str:
    """A name that is not UTF-8 cannot travel in JSON, so its odd bytes become \\xNN."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
