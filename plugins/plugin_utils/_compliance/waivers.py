"""Failures that the operator accepts, each with a reason."""

from __future__ import annotations

import datetime
import fnmatch
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

KEYS = ("id", "reason", "hosts", "objects", "expires")
NUMBER = re.compile(r"(\d{1,4}|SG)(\.\d{1,4}){1,2}")
MOST, LONGEST_REASON = 10_000, 10_000


class WaiverError(ValueError):
    pass


def for_host(entries: object, host: str, known_hosts: Collection[str]) -> list[dict[str, Any]]:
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


def named(waivers: Sequence[Mapping[str, Any]], objects: Sequence[str]) -> list[dict[str, str]]:
    """Each object that a waiver's patterns match, with that waiver's reason."""
    found: dict[str, str] = {}
    for waiver in waivers:
        for pattern in waiver["objects"]:
            found = dict.fromkeys(fnmatch.filter(objects, pattern), waiver["reason"]) | found
    return [{"object": name, "reason": found[name]} for name in objects if name in found]


def _objects(entry: Mapping[str, Any]) -> dict[str, list[str]]:
    if "objects" not in entry:
        return {}
    patterns = [entry["objects"]] if isinstance(entry["objects"], str) else entry["objects"]
    if not (isinstance(patterns, list) and patterns and all(isinstance(text, str) for text in patterns)):
        raise WaiverError("`objects` must list texts as the report has them, with * for any part; or leave it out")
    return {"objects": [text.strip() for text in patterns]}


def _parse(entry: Any, known_hosts: Collection[str]) -> tuple[dict[str, Any], list[str] | None]:
    if not isinstance(entry, Mapping):
        raise WaiverError("write it as {id: 1.2.5, reason: ...}")
    if strange := [key for key in entry if key not in KEYS]:
        raise WaiverError(f"{strange[0]!r:.60} is none of {', '.join(KEYS)}")
    number, reason = str(entry.get("id", "")).strip().upper(), entry.get("reason")
    if not NUMBER.fullmatch(number):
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
    waiver = {"id": number, "reason": reason.strip(), "expires": expires, **_objects(entry)}
    return waiver, hosts and [str(name) for name in hosts]
