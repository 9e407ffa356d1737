"""Whether objects are what a query waits for. Ready means what it means to k8s_info."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, Mapping, Sequence

_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Count:
    exactly: int | None = None
    at_least: int | None = None

    def shortfall(self, found: int) -> str | None:
        if self.exactly is not None and found != self.exactly:
            return f"found {found}, expected {self.exactly}"
        if self.at_least is not None and found < self.at_least:
            return f"found {found}, expected at least {self.at_least}"
        return None


@dataclass(frozen=True)
class Condition:
    type: str
    status: str = "True"
    reason: str | None = None

    def holds(self, item: Mapping[str, Any]) -> bool:
        return any(
            entry.get("type") == self.type
            and entry.get("status") == self.status
            and (not self.reason or entry.get("reason") == self.reason)
            for entry in (item.get("status") or {}).get("conditions") or []
        )

    def __str__(self) -> str:
        return f"{self.type}={self.status}" + (f" ({self.reason})" if self.reason else "")


def awaited(items: Sequence[Mapping[str, Any]], count: Count, condition: Condition | None) -> str | None:
    """Say what is still missing, or None. Without a count, a wait needs at least one object."""
    if count == Count() and not items:
        return "nothing was found"
    late = [_name(item) for item in items if not (condition.holds(item) if condition else is_ready(item))]
    more = f" and {len(late) - _NAMES_SHOWN} more" if len(late) > _NAMES_SHOWN else ""
    lateness = f"not {condition or 'ready'}: {', '.join(late[:_NAMES_SHOWN])}{more}" if late else None
    return count.shortfall(len(items)) or lateness


def is_ready(item: Mapping[str, Any]) -> bool:
    rule = _RULES.get(item["kind"])
    if not rule:
        return True
    status = item.get("status") or {}
    observed = item["kind"] == "Pod" or status.get("observedGeneration") == item["metadata"].get("generation")
    return bool(status) and observed and rule(item.get("spec") or {}, status)


def _pod(_spec: Mapping[str, Any], status: Mapping[str, Any]) -> bool:
    containers = status.get("containerStatuses") or []
    return bool(containers) and all(container.get("ready") for container in containers)


def _deployment(spec: Mapping[str, Any], status: Mapping[str, Any]) -> bool:
    return _all_equal(spec.get("replicas"), status, "replicas", "availableReplicas") and not status.get(
        "unavailableReplicas"
    )


def _daemon_set(_spec: Mapping[str, Any], status: Mapping[str, Any]) -> bool:
    return _all_equal(status.get("desiredNumberScheduled"), status, "updatedNumberScheduled", "numberReady")


def _stateful_set(spec: Mapping[str, Any], status: Mapping[str, Any]) -> bool:
    if (spec.get("updateStrategy") or {}).get("type") == "OnDelete":
        return _all_equal(spec.get("replicas"), status, "replicas")
    rolled_out = bool(status.get("updateRevision") == status.get("currentRevision"))
    return rolled_out and _all_equal(spec.get("replicas"), status, "replicas", "updatedReplicas", "readyReplicas")


def _all_equal(wanted: int | None, status: Mapping[str, Any], *counters: str) -> bool:
    return all(status.get(counter, 0) == wanted for counter in counters)


def _name(item: Mapping[str, Any]) -> str:
    metadata = item.get("metadata") or {}
    return "/".join(filter(None, [metadata.get("namespace"), metadata.get("name")]))


_RULES: dict[str, Callable[[Mapping[str, Any], Mapping[str, Any]], bool]] = {
    "Pod": _pod,
    "Deployment": _deployment,
    "DaemonSet": _daemon_set,
    "StatefulSet": _stateful_set,
}
