"""The audit's few lines on screen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import printable

MAX_ROWS = 20
_LIVE = {True: "LIVE", "unknown": "unknown", False: "not live"}


def summary(report: Mapping[str, Any]) -> str:
    hosts, findings = report["hosts"], report["findings"]
    scanned = sum(host["status"] == "scanned" for host in hosts)
    actions = ", ".join(f"{count} {action}" for action, count in Counter(f["action"] for f in findings).items())
    lines = [f"Audit: {scanned} of {len(hosts)} hosts scanned. Findings: {actions or 'none'}."]
    worst_first = sorted(findings, key=lambda f: (f["action"] != "reported", list(_LIVE).index(f["live"])))
    for finding in worst_first[:MAX_ROWS]:
        facts = [
            finding["kind"],
            _LIVE[finding["live"]],
            finding["owner"],
            finding["mode"],
            _age(finding["age_seconds"]),
        ]
        outcome = finding["action"] + (f" ({finding['reason']})" if finding["reason"] else "")
        lines.append(f"  {finding['host']}  {finding['path']}  {', '.join(facts)}: {outcome}")
    if len(findings) > MAX_ROWS:
        lines.append(f"  and {len(findings) - MAX_ROWS} more")
    if any(finding["live"] is not False for finding in findings):
        lines.append("  Deleting a copy does not end it. If others may have read one, see docs/leaks.md.")
    lines += [f"  {host['host']}  NOT SCANNED: {host['status']}" for host in hosts if host["status"] != "scanned"]
    skipped: Counter[str] = Counter()
    for host in hosts:
        skipped.update(host.get("skipped_counts", {}))
    del skipped["missing"]
    if skipped:
        lines.append("  Paths not searched in full: " + ", ".join(f"{n} {reason}" for reason, n in skipped.items()))
    if report["retained"]:
        lines.append(f"  Rollback copies and super-admin.conf, private and kept on purpose: {len(report['retained'])}")
    return "\n".join(map(printable, lines))


def _age(seconds: int) -> str:
    unit, length = next((pair for pair in (("d", 86400), ("h", 3600), ("min", 60)) if seconds >= pair[1]), ("s", 1))
    return f"{seconds // length} {unit} old"
