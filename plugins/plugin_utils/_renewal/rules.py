"""Decides which certificates are due, who renews each, and in which order the hosts take them up."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from posixpath import basename
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.plan import Plan, Stage
from ansible_collections.sprayguard.core.plugins.plugin_utils._keys import issuing
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

with contextlib.suppress(ImportError):  # ansible-core needs it, but ansible-test loads plugins without
    from cryptography import x509

DAY = 86400
CONTROLLER = "localhost"
SIGNERS = {"kubeadm": "kubernetes", "kubelet": "kubernetes", "copy": "kubernetes", "etcd": "etcd"}
STILL_VALID = (
    "Each gets a new private key. The old certificates stay valid until they expire or their CA is replaced: if one "
    "has leaked, run playbooks/rotate_ca.yml."
)


@dataclass
class Policy:
    within_days: int
    ca_warn_days: int
    force: bool = False


@dataclass
class Found:
    host: str
    kind: str  # "ca", or one of SIGNERS
    path: str
    pem: str
    certificate: x509.Certificate
    left: float  # seconds, by the host's clock

    @property
    def days(self) -> int:
        return math.floor(self.left / DAY)

    def is_due(self, policy: Policy) -> bool:
        if self.kind == "kubelet":  # It renews its own with a tenth of the life left, unless it has missed that.
            life = (self.certificate.not_valid_after_utc - self.certificate.not_valid_before_utc).total_seconds()
            return self.left < min(life / 20, policy.within_days * DAY)
        return self.kind != "ca" and (policy.force or self.left < policy.within_days * DAY)


def read(hosts: Mapping[str, Mapping[str, Any]]) -> Iterator[Found]:
    for name, host in hosts.items():
        for kind, files in host["files"].items():
            for path, file in files.items():
                if path.endswith("-key.pem"):
                    continue
                try:
                    pem = str(file["pem"][0])
                    certificate = x509.load_pem_x509_certificate(pem.encode())
                except (LookupError, ValueError):
                    cause = file.get("error", "it holds no readable certificate")
                    raise RefusalError(f"{name}: {path}: {cause}. Restore that file, and run this again.") from None
                yield Found(
                    name, kind, path, pem, certificate, certificate.not_valid_after_utc.timestamp() - host["now"]
                )


def _may_sign_again(found: Found, hosts: Mapping[str, Mapping[str, Any]], authorities: Sequence[Found]) -> bool:
    """A node says what it holds. Only what the CA once gave to that very node gets a new life."""
    host, signer = hosts[found.host], SIGNERS[found.kind]
    signers = [ca for ca in authorities if ca.path == hosts[ca.host].get("authorities", {}).get(signer)]
    if not any(issuing.is_issued(found.certificate, ca.certificate) for ca in signers):
        return False
    subject = {part.rfc4514_attribute_name: part.value for part in found.certificate.subject}
    if found.kind == "kubelet":
        return subject == {"O": "system:nodes", "CN": f"system:node:{(host['node'] or host['hostname']).lower()}"}
    return bool(host["is_core"]) or subject.get("CN") == host["etcd_client"]


def plan(cluster: Cluster, hosts: Mapping[str, Mapping[str, Any]], policy: Policy) -> Plan:
    """`hosts` has each host's survey, with its `node` name and whether it `is_core`: a control plane or etcd member."""
    everything = list(read(hosts))
    authorities = [found for found in everything if found.kind == "ca" and hosts[found.host]["is_core"]]
    warnings = list(_ca_warnings(authorities, policy))
    by_kubeadm = {found.certificate for found in everything if found.kind == "kubeadm"}
    due = []
    for found in (found for found in everything if found.is_due(policy)):
        if found.kind == "kubeadm" or _may_sign_again(found, hosts, authorities):
            due.append(found)
        else:
            warnings.append(
                f"{found.host}: {found.path} is due, but this cluster's CA did not issue it for that. It stays."
            )
    _require_keys(due, hosts)

    def paths(name: str, kind: str) -> list[str]:
        return [found.path for found in due if (found.host, found.kind) == (name, kind)]

    # An API server with an expired certificate is down already, and the others cannot wait for it.
    down = {found.host for found in due if found.left < 0 and found.kind != "copy"}
    down |= {name for name, host in hosts.items() if host["is_unfinished"]}
    if any(found.left < 0 and found.kind == "etcd" for found in due):
        down = set(hosts)
    servers = {name: host["server"] for name, host in hosts.items() if host["server"]}
    steps = {
        name: {
            "kubeadm": [basename(path).removesuffix(".crt") for path in paths(name, "kubeadm")],
            "kubelet": paths(name, "kubelet"),
            "copies": list(host["files"].get("copy", ())),
            "server": host["server"],
            "other_servers": [
                url for other, url in servers.items() if other != name and host["server"] and name not in down
            ],
        }
        for name, host in hosts.items()
        if name != CONTROLLER
        and (host["is_unfinished"] or any(paths(name, kind) for kind in ("kubeadm", "kubelet", "copy")))
    }
    signed = [
        found
        for found in due
        if found.kind != "kubeadm"
        and not (found.kind == "copy" and found.certificate in by_kubeadm and found.host != CONTROLLER)
    ]
    order = sorted(steps, key=lambda name: (name not in servers, name not in down))
    holders = [name for name in hosts if name in cluster.etcd or paths(name, "etcd")]
    is_etcd_due = any(found.kind == "etcd" for found in due)
    for_etcd = "Give etcd its certificates, and check what it serves" if is_etcd_due else "Check what etcd serves"
    # A kubelet ends at once if its certificate has expired, and so starts no etcd.
    stalled = {found.host for found in due if found.kind == "kubelet" and found.left < 0 and cluster.has_etcd_in_pods}
    stages = [
        Stage.together(
            "Renew the kubelets that start etcd", [name for name in cluster.etcd if name in stalled], "step", "kubelet"
        ),
        # Together: with expired certificates no member has a quorum until the others have theirs.
        Stage.together(for_etcd, holders, "step", "etcd"),
        Stage.in_turn("Renew, restart and check", order, "step", "node"),
        Stage.together(
            "Refresh the controller's kubeconfig", cluster.core[: len(paths(CONTROLLER, "copy"))], "step", "controller"
        ),
    ]
    details = {
        "sign": {
            ca: sorted({found.pem for found in signed if SIGNERS[found.kind] == ca}) for ca in ("kubernetes", "etcd")
        },
        "held": {name: [found.pem for found in signed if found.host == name] for name in hosts},
        "new_keys": _new_keys(signed) if policy.force else {},
        "signers": {
            ca: next((name for name, host in hosts.items() if ca in host["signs"] and host["is_core"]), "")
            for ca in ("kubernetes", "etcd")
        },
        "etcd": {name: paths(name, "etcd") for name in hosts},
        "order": order,
        "steps": steps,
        "own": paths(CONTROLLER, "copy"),
        "is_needed": bool(due or steps),
    }
    summary = [
        *_table(everything, due),
        *([] if due or steps else [f"Nothing expires within {policy.within_days} days."]),
        *([STILL_VALID] if policy.force else []),
    ]
    # With nothing due, etcd is still checked: a killed run may have left it with its old copies.
    return Plan(summary, stages, details, warnings)


def _new_keys(signed: Sequence[Found]) -> dict[str, str]:
    """Certificates that share a key go on doing so, since they may share its file."""
    models = {issuing.key_name(found.pem): found.pem for found in signed}
    keys = {name: issuing.new_key(pem) for name, pem in models.items()}
    return {found.pem: keys[issuing.key_name(found.pem)] for found in signed}


def _ca_warnings(authorities: Sequence[Found], policy: Policy) -> Iterator[str]:
    for found in {found.certificate: found for found in reversed(authorities)}.values():
        when = f"{found.certificate.not_valid_after_utc:%Y-%m-%d}"
        remedy = "No renewal helps with that: run playbooks/rotate_ca.yml."
        if found.left < 0:
            raise RefusalError(f"The CA {found.path} on {found.host} expired on {when}. {remedy}")
        if found.days < policy.ca_warn_days:
            yield f"The CA {found.path} expires in {found.days} days, on {when}. {remedy}"


def _require_keys(due: Sequence[Found], hosts: Mapping[str, Mapping[str, Any]]) -> None:
    for found in due:
        signers = (
            [hosts[found.host]] if found.kind == "kubeadm" else [host for host in hosts.values() if host["is_core"]]
        )
        if not any(SIGNERS[found.kind] in host["signs"] for host in signers):
            raise RefusalError(
                f"{found.host}: {found.path} is due, but its CA's key is not there, as with kube_external_ca_mode. "
                "Have your CA renew it. Nothing was changed."
            )


def _table(everything: Sequence[Found], due: Sequence[Found]) -> list[str]:
    """One line for the same file on all hosts, with its earliest end."""
    rows: dict[tuple[str, bool], list[Found]] = {}
    for found in sorted(everything, key=lambda found: found.left):
        rows.setdefault((found.path, any(found is item for item in due)), []).append(found)
    lines = [f"{'Expires':<10}  {'Days':>5}  {'':<5}  File"]
    for (path, is_due), (first, *others) in rows.items():
        names = sorted(found.host for found in (first, *others))
        where = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
        action = "renew" if is_due else "CA" if first.kind == "ca" else ""
        lines.append(
            f"{first.certificate.not_valid_after_utc:%Y-%m-%d}  {first.days:>5}  {action:<5}  {path} on {where}"
        )
    return lines
