"""Judges the scans; prints and stores the reports. See modules/compliance_report.py."""

from __future__ import annotations

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import Action
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import catalog, formats, verdict
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import Node
from ansible_collections.sprayguard.core.plugins.plugin_utils._reports import write_report

OPTIONS = {
    "cluster": {"type": "str", "required": True},
    "roles": {"type": "dict", "required": True},
    "host_etcd": {"type": "bool", "required": True},
    "folder": {"type": "path", "required": True},
}
PROBES = {catalog.CIPHERTEXT.id: "_compliance_etcd", catalog.AUDIT_LOG.id: "_compliance_api"}


class ActionModule(Action):
    _VALID_ARGS = frozenset(OPTIONS)

    def act(self) -> dict[str, Any]:
        __, options = self.validate_argument_spec(OPTIONS)
        limit, archives = set(self.variables["ansible_play_hosts_all"]), []
        nodes = [Node(name, roles, host_etcd=options["host_etcd"]) for name, roles in options["roles"].items()]
        for node in nodes:
            if node.name in limit:
                archives += _fill(node, self.variables["hostvars"][node.name])
            else:
                node.error = "--limit leaves it out"
        controls = catalog.read(archives[0]) if archives else []
        report = verdict.document(options["cluster"], controls, nodes, datetime.datetime.now(datetime.UTC))
        self._display.display(formats.screen(report))
        template = Path(self._find_needle("templates", "report.html.j2")).read_text(encoding="utf-8")
        files: dict[str, Any] = {
            "json": report,
            "xml": formats.junit(report),
            "html": formats.html(report, template),
        }
        stem = Path(options["folder"], "compliance")
        for suffix, content in files.items():
            write_report(f"{stem}.{suffix}", content)
        message = f"{formats.headline(report)}. See {stem}.html"
        return {"failed": report["verdict"] != "passed", "msg": message}


def _fill(node: Node, variables: Mapping[str, Any]) -> list[str]:
    """Give the node what the role's tasks registered for it. Return its scanner's archive, if it got one."""
    prepared, scanned = variables.get("_compliance_prepared", {}), variables.get("_compliance_scanned", {})
    node.waivers, node.wants_proxy = prepared.get("waivers", ()), prepared.get("wants_proxy", True)
    node.scan = scanned.get("scan", {})
    if not node.scan:
        node.error = prepared.get("error") or scanned.get("error") or "it dropped out of the run; see the errors above"
    for number, name in PROBES.items():
        probed = variables.get(name, {})
        if "finding" in probed or "error" in probed:
            node.probes = {
                **node.probes,
                number: probed.get("finding") or {"status": "unknown", "evidence": [probed["error"]]},
            }
    if "scanner" not in prepared:
        return []
    node.scanner = {key: prepared["scanner"][key] for key in ("source", "sha256")}
    return [prepared["scanner"]["path"]]
