"""The little that a kubeconfig check must know about certificates, without a library."""

from __future__ import annotations

import base64
import re
from datetime import datetime, timezone

from ansible_collections.sprayguard.core.plugins.module_utils.der import elements
from ansible_collections.sprayguard.core.plugins.module_utils.kubectl import Cause, KubectlError

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)
_EXPLICIT_VERSION, _UTC_TIME = 0xA0, 0x17


def certificates(pem: bytes) -> list[bytes]:
    """Return the DER form of each certificate, so that line ends and comments don't count."""
    try:
        return [base64.b64decode(body) for body in _PEM.findall(pem)]
    except ValueError:
        return []


def validity(der: bytes) -> tuple[datetime, datetime]:
    """Return the first and the last valid moment. Raises ValueError for anything but a certificate."""
    try:
        fields = elements(elements(elements(der)[0][1])[0][1])
        _serial, _algorithm, _issuer, period = fields[1:5] if fields[0][0] == _EXPLICIT_VERSION else fields[:4]
        start, end = (_time(tag, value.decode()) for tag, value in elements(period[1]))
    except IndexError:
        raise ValueError("not a certificate") from None
    return start, end


def require_valid(pem: bytes, name: str, now: datetime | None = None) -> None:
    """Refuse a client certificate that is out of date. The server would only say 401."""
    try:
        start, end = validity(certificates(pem)[0])
    except (IndexError, ValueError):
        raise KubectlError(Cause.KUBECONFIG, f"{name} is not a PEM certificate") from None
    now = now or datetime.now(timezone.utc)
    if now > end:
        raise KubectlError(Cause.EXPIRED_CERTIFICATE, f"{name} expired on {end:%Y-%m-%d %H:%M} UTC")
    if now < start:
        raise KubectlError(Cause.EXPIRED_CERTIFICATE, f"{name} is not valid before {start:%Y-%m-%d %H:%M} UTC")


def _time(tag: int, text: str) -> datetime:
    if tag == _UTC_TIME:
        text = ("19" if text >= "50" else "20") + text
    return datetime.strptime(text, "%Y%m%d%H%M%SZ").replace(tzinfo=timezone.utc)
