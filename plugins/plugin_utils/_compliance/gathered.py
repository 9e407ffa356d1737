"""Turns what the role's tasks registered for each host into nodes with findings."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import catalog, node_checks, policies
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.finding import Finding
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.installed import Installed
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import Node
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.server import Admission, Server, UnreadError
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys.issuing import key_name

PROBES = {catalog.CIPHERTEXT.id: "_compliance_etcd", catalog.AUDIT_LOG.id: "_compliance_api"}


@dataclass
class Gathered:
    nodes: Sequence[Node]
    archive: str = ""  # the scanner's
    lists: Mapping[str, Any] = field(default_factory=dict)
    unread: Mapping[str, str] = field(default_factory=dict)

    def take(self, node: Node, variables: Mapping[str, Any]) -> None:
        prepared, scanned = variables.get("_compliance_prepared", {}), variables.get("_compliance_scanned", {})
        node.waivers, node.wants_proxy = prepared.get("waivers", ()), prepared.get("wants_proxy", True)
        node.scan = scanned.get("scan", {})
        if not node.scan:
            node.error = (
                prepared.get("error") or scanned.get("error") or "it dropped out of the run; see the errors above"
            )
        for number, name in PROBES.items():
            probed = variables.get(name, {})
            if "finding" in probed:
                node.findings[number] = Finding(probed["finding"]["status"], probed["finding"]["evidence"])
            elif "error" in probed:
                node.findings[number] = Finding("unknown", [probed["error"]])
        if "scanner" in prepared:
            node.scanner = {key: prepared["scanner"][key] for key in ("source", "sha256")}
            self.archive = self.archive or prepared["scanner"]["path"]
        listed = variables.get("_compliance_objects", {})
        node.speaks_for_cluster = "path" in listed or "error" in listed
        if "path" in listed:
            seen = json.loads(Path(listed["path"]).read_text())
            self.lists, self.unread = seen["lists"], seen["unread"]
        elif "error" in listed:
            self.unread = {name: listed["error"] for check in policies.CHECKS.values() for name in check.needs}

    @property
    def cluster_cas(self) -> list[str]:
        found = set()
        for text in (text for node in self.nodes for text in _settings(node).get("cluster_ca", ())):
            with contextlib.suppress(ValueError):
                found.add(key_name(text))
        return sorted(found)

    @property
    def identity(self) -> dict[str, Any]:
        """The namespace's uid stays when the CA is replaced."""
        uid = next((item["uid"] for item in self.lists.get("namespaces", ()) if item["name"] == "kube-system"), None)
        return {"uid": uid, "ca": self.cluster_cas}

    def decide(self, installed: Installed, *, has_router_firewall: bool) -> None:
        cas = self.cluster_cas
        admissions = {node.name: _admission(node) for node in self.nodes if "control_plane" in node.roles}
        for node in (node for node in self.nodes if not node.error):
            node.findings.update(node_checks.findings(node_checks.Seen(_settings(node), cas)))
            if node.speaks_for_cluster:
                listed = policies.Listed(self.lists, self.unread, installed, admissions, has_router_firewall)
                node.findings.update(policies.findings(listed))


def _settings(node: Node) -> Mapping[str, Any]:
    return dict(node.scan.get("settings", {}))


def _admission(node: Node) -> Admission | None:
    with contextlib.suppress(UnreadError, AttributeError, LookupError, TypeError):
        return Server(**_settings(node)["server"]).admission
    return None
