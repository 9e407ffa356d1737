"""What a guard has to say."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Verdict:
    """Any refusal stops the run. Each text names its cause and remedy, and holds no secret."""

    refusals: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class RefusalError(Exception):
    """A refusal that leaves nothing further to check."""


def printable(text: str) -> str:
    """Make text from a host or a file name harmless to a terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def some_names(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
