"""Every control, whether or not a node was scanned for it: the scanner's own list, and our two."""

from __future__ import annotations

import os
import tarfile
from dataclasses import dataclass
from typing import Any

import yaml
from ansible_collections.sprayguard.core.plugins.module_utils._bench.config import BENCHMARK, ETCD_FILE_CHECKS, TARGETS

CLUSTER = "cluster"  # in the place of a role: judged once, not for each node
ROLE_OF = {"master": "control_plane", "etcd": "etcd", "controlplane": "control_plane", "node": "node"}


@dataclass(frozen=True)
class Control:
    id: str
    title: str
    section: str
    kind: str  # scored, manual or additional
    role: str
    remedy: str
    command: str = ""
    expected: str = ""


CIPHERTEXT = Control(
    "SG.1",
    "Every Secret is ciphertext in etcd",
    "SG Beyond the scanner",
    "additional",
    "etcd",
    "Set hardening_profile: cis and run harden.yml, which turns encryption on and rewrites the existing Secrets.",
    "etcdctl get --prefix /registry/secrets/",
    "every stored value begins with k8s:enc:",
)
AUDIT_LOG = Control(
    "SG.2",
    "The audit log gets entries",
    "SG Beyond the scanner",
    "additional",
    "control_plane",
    "Set hardening_profile: cis and run harden.yml. If auditing is on already, see that the policy records reads of "
    "Secrets and that the log's disk has room.",
    "GET a Secret of a new, random name from this node's API server",
    "the request appears in this node's audit log",
)
ADDITIONAL = (CIPHERTEXT, AUDIT_LOG)
# What only a person can answer
QUESTIONS = {
    "1.2.20": "Does the API server's --request-timeout suit your clients?",
    "3.1.1": "Do people log in without client certificates?",
    "3.1.2": "Do people log in without service accounts' tokens?",
    "3.1.3": "Do people log in without bootstrap tokens?",
    "5.1.7": "Has nobody been issued a certificate in system:masters? Kubernetes keeps no list of them.",
    "5.4.2": "Have you weighed keeping secrets outside the cluster?",
    "5.6.1": "Do the namespaces follow the boundaries between your teams?",
}
_ROLE_OF_CHECK = {**dict.fromkeys(ETCD_FILE_CHECKS, "etcd"), "5.5.1": "control_plane"}


def read(archive: str) -> list[Control]:
    files = {}
    with tarfile.open(archive) as tar:
        for member in tar:
            folder, name = os.path.split(os.path.normpath(member.name))
            if folder == f"cfg/{BENCHMARK}" and member.isfile() and (file := tar.extractfile(member)):
                files[name] = file.read()
    # As strings throughout, or 2.10 would be 2.1.
    sections = {target: yaml.load(files[f"{target}.yaml"], yaml.BaseLoader) for target in TARGETS}
    return [
        _control(target, group, check)
        for target, section in sections.items()
        for group in section["groups"]
        for check in group["checks"]
    ]


def _control(target: str, group: dict[str, Any], check: dict[str, Any]) -> Control:
    return Control(
        check["id"],
        check["text"].strip().removesuffix("(Automated)").removesuffix("(Manual)").strip(),
        f"{group['id']} {group['text']}",
        "scored" if check.get("scored") == "true" else "manual",
        _ROLE_OF_CHECK.get(check["id"]) or ROLE_OF.get(target, CLUSTER),
        check.get("remediation", "").strip(),
    )
