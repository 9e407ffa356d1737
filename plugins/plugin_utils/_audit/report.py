"""Builds audit.json from the hosts' scans, and decides whether the audit fails."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._audit.hosts import CONTROLLER, Groups
from ansible_collections.sprayguard.core.plugins.plugin_utils._audit.live import Learnt
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster

VERSION = 1
_FIELDS = ("host", "path", "kind", "owner", "mode", "age_seconds", "fingerprint", "action", "reason")
_RETAINED = {
    "rollback_copy": "Kubespray's copy for rolling back a certificate change",
    "super_admin": "kubeadm's emergency access, which bypasses RBAC",
}


def build(
    scans: Sequence[tuple[str, Mapping[str, Any]]], groups: Groups, may_be_dead: Collection[str], fail_on: str
) -> dict[str, Any]:
    cluster = Learnt(scans, groups.get("kube_control_plane", ()), set(Cluster(groups).hosts) - set(may_be_dead))
    findings, retained = [], []
    seen = set()
    for host, scan in scans:
        for raw in sorted(scan.get("findings", ()), key=lambda finding: finding["path"]):
            live = cluster.live(raw)
            identity = raw["path"], raw["identity"]
            # A host with a local connection is the controller too. Its files keep the inventory's name.
            if (raw["guess"] and not live) or (host == CONTROLLER and identity in seen):
                continue
            seen.add(identity)
            finding = {**{field: raw[field] for field in _FIELDS}, "live": "unknown" if live is None else live}
            if raw["kind"] in _RETAINED:
                retained.append({**finding, "action": "retained", "reason": _RETAINED[raw["kind"]]})
            else:
                findings.append(finding)
    hosts = [_host(host, scan, host in may_be_dead) for host, scan in scans]
    failures = [*_unscanned(hosts), *_offences(findings, hosts, fail_on)]
    return {
        "version": VERSION,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "passed": not failures,
        "failures": failures,
        "fail_on": fail_on,
        "findings": findings,
        "retained": retained,
        "hosts": hosts,
        "hosts_left_out": sorted(set(groups.get("all", ())) - {host for host, __ in scans}),
    }


def _host(host: str, scan: Mapping[str, Any], may_be_dead: bool) -> dict[str, Any]:
    if "failure" in scan:
        status = ("gone" if may_be_dead else "unreachable") if scan.get("unreachable") else "failed"
        return {"host": host, "status": status, "error": scan["failure"]}
    entry = {"host": host, "status": "failed" if scan["errors"] else "scanned"}
    entry.update({field: scan[field] for field in ("paths", "files", "opaque", "skipped", "skipped_counts")})
    if scan["errors"]:
        entry["error"] = "; ".join(scan["errors"])
    if (scan["cluster"] or {}).get("api_error"):
        entry["api_error"] = scan["cluster"]["api_error"]
    return entry


def _unscanned(hosts: Sequence[Mapping[str, Any]]) -> list[str]:
    return [
        f"{host['host']} could not be scanned, so it is not known to be clean: {host['error'].rstrip('.')}."
        " Put that right and run playbooks/audit.yml."
        for host in hosts
        if host["status"] in ("failed", "unreachable")
    ]


def _offences(findings: Sequence[Mapping[str, Any]], hosts: Sequence[Mapping[str, Any]], fail_on: str) -> list[str]:
    if fail_on == "never":
        return []
    remaining = [finding for finding in findings if finding["action"] in ("reported", "would_remove")]
    count = sum(fail_on == "any" or finding["live"] is not False for finding in remaining)
    count += sum(host.get("skipped_counts", {}).get("too_many_findings", 0) for host in hosts)
    remedy = "Run playbooks/cleanup.yml, delete the files yourself, or list them in tmp_audit_allow."
    return [f"tmp_audit_fail_on is '{fail_on}', and such findings remain: {count}. {remedy}"] if count else []
