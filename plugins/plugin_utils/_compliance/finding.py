"""A check that Sprayguard decides itself."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

MOST_LINES = 20


@dataclass(frozen=True)
class Finding:
    verdict: str
    evidence: Sequence[str]
    expected: str = ""
    method: str = ""
    objects: Sequence[str] = ()  # every offender; the evidence has the first
    exempt: Sequence[str] = ()  # what would offend, were it not Kubernetes' or Kubespray's


def of_objects(found: Iterable[tuple[str, bool]], looked_at: str, expected: str, method: str) -> Finding:
    """`found` has each offender, and whether it is exempt."""
    pairs = set(found)
    objects, exempt = (sorted(name for name, is_exempt in pairs if is_exempt == wanted) for wanted in (False, True))
    evidence = shortened(objects) or [f"none among {looked_at}"]
    return Finding("fail" if objects else "pass", evidence, expected, method, objects, exempt)


def shortened(lines: Sequence[str], most: int = MOST_LINES) -> list[str]:
    return [*lines[:most], *([f"and {len(lines) - most} more"] if len(lines) > most else [])]
