"""What one control's result means on one node. No scored check that the scanner fails is raised to a pass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.catalog import QUESTIONS, Control
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.finding import Finding

# A test that a flag is absent is also met when its program is down, or its file is missing.
PROGRAM_OF = {
    "1.2.": "kube-apiserver",
    "1.3.": "kube-controller-manager",
    "1.4.": "kube-scheduler",
    "2.": "etcd",
    "3.2.": "kube-apiserver",
    "4.2.": "kubelet",
    "4.3.": "kube-proxy",
}
FILE_OF = {"4.1.2": "kubelet_service", "4.2.": "kubelet_config", "4.3.": "proxy_config"}
UNSCANNED = "The node was not scanned."
PROXY_CHECKS = ("4.1.3", "4.1.4", "4.3.1")
PKI_CHECKS = ("1.1.19", "1.1.20", "1.1.21")
HOST_ETCD_NOTES = {
    **dict.fromkeys(("1.1.7", "1.1.8"), "etcd runs on the host and has no pod specification; /etc/etcd.env stands in."),
    **{f"2.{number}": "etcd runs on the host; its environment stands in for its flags." for number in range(1, 8)},
}


@dataclass
class Node:
    name: str
    roles: Sequence[str]
    error: str = ""  # why it was not scanned
    scan: Mapping[str, Any] = field(default_factory=dict)
    findings: dict[str, Finding] = field(default_factory=dict)  # what Sprayguard has decided itself
    scanner: Mapping[str, str] = field(default_factory=dict)
    waivers: Sequence[Mapping[str, Any]] = ()
    host_etcd: bool = False
    wants_proxy: bool = True
    speaks_for_cluster: bool = False


@dataclass
class Outcome:
    node: str
    verdict: str
    note: str = ""
    evidence: Sequence[str] = ()
    expected: str = ""
    command: str = ""
    scanner_status: str = ""
    objects: Sequence[str] = ()
    exempt: Sequence[str] = ()
    status: str = ""  # the verdict, but `manual` for every check that CIS does not score; or waived, or unscanned
    waiver: str = ""
    accepted: Sequence[Mapping[str, str]] = ()  # each `object` that a waiver names, with its `reason`


def outcome(control: Control, node: Node) -> Outcome:
    found = _decide(control, node)
    found.status = "manual" if control.kind == "manual" else "unscanned" if node.error else found.verdict
    return found


def _decide(control: Control, node: Node) -> Outcome:
    if control.id in QUESTIONS:
        return Outcome(node.name, "manual", QUESTIONS[control.id])
    if node.error:
        return Outcome(node.name, "unknown", UNSCANNED)
    result = node.scan["checks"].get(control.id)
    if own := node.findings.get(control.id):
        how = own.expected or control.expected, own.method or control.command, result["state"] if result else ""
        return Outcome(node.name, own.verdict, "", own.evidence, *how, own.objects, own.exempt)
    if control.kind == "additional":
        return Outcome(node.name, "unknown", "", ["the probe did not run"], control.expected, control.command)
    if control.id in PROXY_CHECKS and not node.wants_proxy and "kube-proxy" not in node.scan["running"]:
        return Outcome(node.name, "not_applicable", "The inventory deploys no kube-proxy, and none runs.")
    if not result:
        return Outcome(node.name, "unknown", "The scanner gave no result.")
    verdict, note = "pass" if result["state"] == "PASS" else "fail", ""
    if doubt := _doubt(control.id, result, node.scan):
        verdict, note = "unknown", f"Not shown either way: {doubt}."
    if node.host_etcd:
        note = f"{note} {HOST_ETCD_NOTES.get(control.id, '')}".strip()
    return Outcome(node.name, verdict, note, result["evidence"], result["expected"], result["command"], result["state"])


def _doubt(number: str, result: Mapping[str, Any], scan: Mapping[str, Any]) -> str:
    """Why the scanner's answer, whichever it is, says nothing about this node."""
    for start, program in PROGRAM_OF.items():
        if number.startswith(start) and program not in scan["running"]:
            return f"{program} is not running"
    for start, file in FILE_OF.items():
        if number.startswith(start) and file in scan["missing"]:
            return f"the {file.replace('_', ' ')} file was not found"
    if number in PKI_CHECKS and not scan["pki_is_scanned"]:
        return "the scanner reads /etc/kubernetes/pki, which does not lead to kube_cert_dir"
    if result["error"]:
        return str(result["error"])
    if result["state"] == "INFO":
        return "the scanner skipped it"
    return "" if result["evidence"] else "the scanner found nothing to look at"
