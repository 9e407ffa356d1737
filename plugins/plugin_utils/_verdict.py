"""What a guard has to say."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass
class Verdict:
    """Any refusal stops the run. Each text names its cause and remedy, and holds no secret."""

    refusals: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class RefusalError(Exception):
    """A refusal that leaves nothing further to check. Of several texts, each is shown on a line of its own."""

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


def printable(text: str) -> str:
    """Make text from a host or a file name harmless to a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def with_names(text: str, names: Mapping[str, str]) -> str:
    """Follow each server's URL with its host's name in the inventory. `names` are by address."""

    def named(found: re.Match[str]) -> str:
        name = names.get(found[1].strip("[]")) if not found[1].startswith("127.") else None
        return f"{found[0]} ({name})" if name else found[0]

    return re.sub(r"https://([\d.]+|\[[\da-f:]+\]):\d+(?![\d/])", named, text)


def some_names(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
