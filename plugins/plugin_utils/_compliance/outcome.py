"""What one control's result means on one node. A pass of the scanner's can be lowered here; nothing is raised."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.catalog import Control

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
    probes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    scanner: Mapping[str, str] = field(default_factory=dict)
    waivers: Sequence[Mapping[str, str]] = ()
    host_etcd: bool = False
    wants_proxy: bool = True


@dataclass
class Outcome:
    node: str
    status: str
    note: str = ""
    evidence: Sequence[str] = ()
    expected: str = ""
    command: str = ""
    scanner_status: str = ""
    waiver: str = ""


def outcome(control: Control, node: Node) -> Outcome:
    if node.error:
        return Outcome(node.name, "manual" if control.kind == "manual" else "unscanned", "The node was not scanned.")
    if control.kind == "additional":
        found = node.probes.get(control.id) or {"status": "unknown", "evidence": ["the probe did not run"]}
        return Outcome(node.name, found["status"], "", found["evidence"], control.expected, control.command)
    if control.id in PROXY_CHECKS and not node.wants_proxy and "kube-proxy" not in node.scan["running"]:
        return Outcome(node.name, "not_applicable", "The inventory deploys no kube-proxy, and none runs.")
    result = node.scan["checks"].get(control.id)
    if not result:
        return Outcome(node.name, "manual" if control.kind == "manual" else "unknown", "The scanner gave no result.")
    status, note = _judge(control, result, node.scan)
    if node.host_etcd:
        note = f"{note} {HOST_ETCD_NOTES.get(control.id, '')}".strip()
    return Outcome(node.name, status, note, result["evidence"], result["expected"], result["command"], result["state"])


def _judge(control: Control, result: Mapping[str, Any], scan: Mapping[str, Any]) -> tuple[str, str]:
    doubt = _doubt(control.id, result, scan)
    if control.kind == "manual":
        if not result["expected"] and not result["error"]:
            return "manual", "The scanner has no test for this."
        met = "met" if result["state"] == "PASS" else "not met"
        return "manual", f"No hint: {doubt}." if doubt else f"Hint: the scanner's test is {met}."
    if doubt:
        return "unknown", f"Not shown either way: {doubt}."
    return ("pass" if result["state"] == "PASS" else "fail"), ""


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
