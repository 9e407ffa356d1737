"""Runs the checks, and shapes their rows into a verdict, a table and a document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._verify import (
    backups,
    certificates,
    encryption,
    etcd,
    flags,
    kubernetes,
    network,
)
from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import CLUSTER, Observed, Row, Status

Results = Sequence[tuple[str, Row]]

CHECKS: dict[str, Callable[[Observed], Iterable[Row]]] = {
    "host": kubernetes.hosts,
    "readyz": kubernetes.readyz,
    "nodes": kubernetes.nodes,
    "etcd": etcd.etcd,
    "pods": kubernetes.pods,
    "dns": kubernetes.dns,
    "network": network.network,
    "encryption": encryption.encryption,
    "secrets": encryption.secrets,
    "certificates": certificates.certificates,
    "flags": flags.flags,
    "backup": backups.backup,
}


def judge(cluster: Observed) -> Results:
    if not cluster.control_planes:
        return [("host", Row(CLUSTER, Status.UNKNOWN, "the inventory names no control plane", lasting=True))]
    skipped = [Row(CLUSTER, Status.SKIPPED, "listed in verify_skip")]
    rows = {name: skipped if name in cluster.skip else check(cluster) for name, check in CHECKS.items()}
    return [(name, row) for name in rows for row in rows[name]]


def pause(results: Results, elapsed: float, wait: float) -> float | None:
    """Seconds until the next look, or None if the verdict is due.

    Most faults pass within a minute. After that the pauses grow, so a long wait has few looks.
    """
    bad = [(name, row) for name, row in results if row.bad]
    if elapsed >= wait or all(row.lasting for __, row in bad) or any(name == "host" for name, __ in bad):
        return None
    return min(wait - elapsed, max(3, (elapsed - 60) / 3))


def verdict(results: Results) -> str:
    if any(row.bad for __, row in results):
        return "failed"
    return "passed" if any(name == "readyz" and row.status is Status.OK for name, row in results) else "not checked"


def summary(results: Results) -> str:
    counts = Counter(row.status for __, row in results)
    return f"Verify: {verdict(results)} ({', '.join(f'{counts[kind]} {kind}' for kind in Status if counts[kind])})"


def table(results: Results) -> str:
    lines = [("CHECK", "HOST", "STATUS", "DETAIL")]
    for name, row in results:
        lines.append((name, _plain(row.host), row.status.upper() if row.bad else row.status, _plain(row.detail)))
    widths = [max(len(line[column]) for line in lines) for column in range(3)]
    return "\n".join("  ".join([*map(str.ljust, line[:3], widths), line[3]]) for line in lines)


def document(cluster: Observed, results: Results) -> dict[str, Any]:
    return {
        "version": 1,
        "time": datetime.fromtimestamp(cluster.now, UTC).isoformat(timespec="seconds"),
        "result": verdict(results),
        "partial": cluster.partial,
        "outside_limit": [host.name for host in cluster.hosts if host.outside],
        "checks": [
            {"check": name, "host": row.host, "status": row.status, "detail": row.detail} for name, row in results
        ],
    }


def _plain(text: str) -> str:
    """One line that cannot steer a terminal."""
    line = "".join(letter if letter.isprintable() else "?" for letter in " ".join(text.split()))
    return line if len(line) <= 400 else line[:397] + "..."
