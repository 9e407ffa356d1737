"""Failures that the operator accepts, each with a reason."""

from __future__ import annotations

import datetime
import re
from collections.abc import Collection, Mapping
from typing import Any

KEYS = ("id", "reason", "hosts", "expires")
MOST, LONGEST_REASON = 10_000, 10_000


class WaiverError(ValueError):
    pass


def for_host(entries: object, host: str, known_hosts: Collection[str]) -> list[dict[str, str]]:
    """Check every entry, and return those that cover `host`."""
    if not isinstance(entries, list):
        raise WaiverError("compliance_waivers must be a list of entries with `id` and `reason`")
    if len(entries) > MOST:
        raise WaiverError(f"compliance_waivers is over the limit of {MOST} entries. Join them with `hosts`")
    found, known_hosts = [], set(known_hosts)
    for position, entry in enumerate(entries, 1):
        try:
            waiver, hosts = _parse(entry, known_hosts)
        except WaiverError as error:
            raise WaiverError(f"compliance_waivers, entry {position}: {error}") from None
        if hosts is None or host in hosts:
            found.append(waiver)
    return found


def expired(waiver: Mapping[str, str], today: datetime.date) -> bool:
    return bool(waiver["expires"]) and waiver["expires"] < today.isoformat()


def _parse(entry: Any, known_hosts: Collection[str]) -> tuple[dict[str, str], list[str] | None]:
    if not isinstance(entry, Mapping):
        raise WaiverError("write it as {id: 1.2.5, reason: ...}")
    if strange := [key for key in entry if key not in KEYS]:
        raise WaiverError(f"{strange[0]!r:.60} is none of {', '.join(KEYS)}")
    number, reason = str(entry.get("id", "")).strip().upper(), entry.get("reason")
    if not re.fullmatch(r"(\d{1,4}|SG)(\.\d{1,4}){1,2}", number):
        raise WaiverError("`id` must be one control's number, such as 1.2.5 or SG.1")
    if not isinstance(reason, str) or not reason.strip():
        raise WaiverError(f"give a `reason` for waiving {number}; the auditor reads it")
    if len(reason) > LONGEST_REASON:
        raise WaiverError(f"the `reason` for {number} is over the limit of {LONGEST_REASON} characters; shorten it")
    hosts = [entry["hosts"]] if isinstance(entry.get("hosts"), str) else entry.get("hosts")
    if "hosts" in entry and not (isinstance(hosts, list) and hosts):
        raise WaiverError("`hosts` must list at least one host; leave it out to mean all")
    if unknown := [name for name in hosts or [] if str(name) not in known_hosts]:
        raise WaiverError(f"{unknown[0]!r:.60} is not a host of the inventory")
    try:
        expires = datetime.date.fromisoformat(str(entry["expires"])).isoformat() if "expires" in entry else ""
    except ValueError:
        raise WaiverError("`expires` must be a date, such as 2030-01-31") from None
    return {"id": number, "reason": reason.strip(), "expires": expires}, hosts and [str(name) for name in hosts]
