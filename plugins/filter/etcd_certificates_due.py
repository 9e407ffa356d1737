from __future__ import annotations

DOCUMENTATION = r"""
name: etcd_certificates_due
short_description: Tell whether etcd's certificates need to be issued again
description: [Internal to the role C(sprayguard.core.steady_etcd). Any doubt counts as yes.]
positional: hostvars, members, extra
options:
  _input: {description: "The CA's certificate, then the others, as PEM.", type: str, required: true}
  hostvars: {description: Every host's variables., type: dict, required: true}
  members: {description: The hosts that run etcd., type: list, elements: str, required: true}
  extra: {description: Further names and addresses., type: list, elements: str, required: true}
"""

EXAMPLES = r"""
due: "{{ pem | sprayguard.core.etcd_certificates_due(hostvars, groups['etcd'], []) }}"
"""

RETURN = r"""
_value: {description: Whether they are due., type: bool}
"""

import contextlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._approver.rules import canonical_address

with contextlib.suppress(ImportError):  # ansible-core needs it, but ansible-test loads plugins without
    from cryptography import x509
    from cryptography.exceptions import InvalidSignature

MARGIN = timedelta(days=90)


def _wanted(hostvars: Mapping[str, Mapping[str, Any]], members: Sequence[str], extra: Sequence[str]) -> set[str]:
    """As in Kubespray's openssl.conf.j2."""
    names = ["localhost", "127.0.0.1", "::1", *members, *extra]
    for host in map(hostvars.__getitem__, members):
        names += [*host["main_access_ips"], *host["main_ips"]]
        if (access := host.get("etcd_access_address")) and not canonical_address(access):
            names.append(access)
    return {canonical_address(name) or str(name) for name in names}


def etcd_certificates_due(
    pem: str, hostvars: Mapping[str, Mapping[str, Any]], members: Sequence[str], extra: Sequence[str]
) -> bool:
    try:
        wanted = _wanted(hostvars, members, extra)
        ca, *issued = x509.load_pem_x509_certificates(pem.encode())
        for certificate in issued:
            certificate.verify_directly_issued_by(ca)
            names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            if {str(name.value) for name in names} != wanted:
                return True
    except (KeyError, TypeError, ValueError, InvalidSignature, x509.ExtensionNotFound):
        return True
    return not issued or any(item.not_valid_after_utc < datetime.now(UTC) + MARGIN for item in issued)


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"etcd_certificates_due": etcd_certificates_due}
