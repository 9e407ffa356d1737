"""The check of the days left on certificates."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._verify.model import Observed, ObservedHost, Row, Status

with contextlib.suppress(ImportError):  # ansible-core needs it, but ansible-test loads plugins without
    from cryptography import x509

DAY = 86400
_CLOCK_SKEW = 600
_CAS = ("/ca.crt", "/front-proxy-ca.crt", "/ca.pem")
_SELF_RENEWING = ("/kubelet-client-current.pem", "/kubelet-server-current.pem")


def validity(file: Mapping[str, Any]) -> dict[str, Any]:
    """Turn the certificates of one file into the period in which all are valid."""
    if "error" in file:
        return dict(file)
    try:
        found = [x509.load_pem_x509_certificate(pem.encode()) for pem in file["pem"]]
        return {
            "from": max(certificate.not_valid_before_utc.timestamp() for certificate in found),
            "until": min(certificate.not_valid_after_utc.timestamp() for certificate in found),
        }
    except ValueError:
        return {"error": "holds no readable certificate"}


def certificates(cluster: Observed) -> Iterator[Row]:
    for host in cluster.hosts:
        if host.seen.get("joined") or host.seen.get("etcd"):
            yield from _host(cluster, host)
        elif host.error and not (host.is_node and cluster.excuse(host)):
            yield Row(host.name, Status.UNKNOWN, "the host could not be examined")
        else:
            yield Row(host.name, Status.SKIPPED, "nothing is installed" if host.seen else "outside --limit")


def _host(cluster: Observed, host: ObservedHost) -> list[Row]:
    files = host.seen["certificates"]
    required = host.wanted["required_certificates"] if host.seen["joined"] else []
    problems = [(Status.FAILED, f"{path} is missing") for path in required if path not in files]
    left = {}
    for path, file in files.items():
        if "error" in file:
            problems.append((Status.UNKNOWN, f"{path}: {file['error']}"))
            continue
        days = left[path] = math.floor((file["until"] - cluster.now) / DAY)
        is_ca = path.endswith(_CAS)
        remedy = "replace it with playbooks/rotate_ca.yml" if is_ca else "renew it"
        if days < 0:
            problems.append((Status.FAILED, f"{path} has expired; {remedy}"))
        elif file["from"] > cluster.now + _CLOCK_SKEW:
            problems.append((Status.FAILED, f"{path} is not valid yet; compare the clocks"))
        elif path.endswith(_SELF_RENEWING) and file["until"] - cluster.now > 0.05 * (file["until"] - file["from"]):
            continue  # the kubelet renews it with a tenth of its life left, however short that life is
        elif days < max(cluster.warn_days, cluster.fail_days, cluster.ca_warn_days if is_ca else 0):
            status = Status.FAILED if days < cluster.fail_days else Status.WARNING
            problems.append((status, f"{path} has {days} days left; {remedy}"))
    if problems:
        return [Row(host.name, status, detail, lasting=True) for status, detail in problems]
    if not left:
        return [Row(host.name, Status.UNKNOWN, "no certificate was found", lasting=True)]
    first = min(left, key=left.__getitem__)
    return [Row(host.name, Status.OK, f"{left[first]} days left on {first}, the first of {len(left)} to expire")]
