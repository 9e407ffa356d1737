"""A person's signed word on a check that only a person can judge."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance import waivers
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

VERSION, KEYS, LARGEST = "1", ("id", "who", "when", "why", "until"), 1 << 20
Attestation = Mapping[str, str]


def read(path: str) -> list[Attestation]:
    if not path:
        return []
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST + 1)
        if len(text) > LARGEST:
            raise ValueError(f"it is over the limit of {LARGEST >> 20} MB. Remove those that have expired")
        return _parse(yaml.load(text, yaml.BaseLoader))  # as strings throughout, or 5.10 would be 5.1
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())[:300]
        raise RefusalError(f"compliance_attestations, {path}: {cause}. Nothing was scanned.") from None


def _parse(document: Any) -> list[Attestation]:
    if not isinstance(document, dict) or not isinstance(document.get("attestations") or [], list):
        raise ValueError("write `version: 1`, and a list under `attestations`")
    if document.get("version", VERSION) != VERSION or document.keys() - {"version", "attestations"}:
        raise ValueError("this Sprayguard reads only `version: 1`, and a list under `attestations`")
    return [_entry(entry, position) for position, entry in enumerate(document.get("attestations") or [], 1)]


def _entry(entry: Any, position: int) -> Attestation:
    found = (
        {key: text.strip() for key, text in entry.items() if isinstance(text, str)} if isinstance(entry, dict) else {}
    )
    if not found or entry.keys() != set(KEYS) or not all(map(found.get, KEYS)):
        raise ValueError(f"give entry {position} a text for each of {', '.join(KEYS)}, and nothing else")
    if not waivers.NUMBER.fullmatch(found["id"]):
        raise ValueError(f"entry {position}: `id` must be one control's number, such as 5.6.1")
    try:
        when, until = (datetime.date.fromisoformat(found[key]).isoformat() for key in ("when", "until"))
    except ValueError:
        raise ValueError(f"entry {position}: `when` and `until` must be dates, such as 2030-01-31") from None
    if until < when:
        raise ValueError(f"entry {position}: `until` lies before `when`. Correct one of them")
    return {key: {**found, "when": when, "until": until}[key] for key in KEYS}


def state(entry: Attestation, verdicts: Mapping[str, str], today: datetime.date) -> str:
    if entry["id"] not in verdicts:
        return "no such control"
    if entry["until"] < today.isoformat():
        return "expired"
    if entry["when"] > (today + datetime.timedelta(1)).isoformat():  # east of UTC it may be tomorrow
        return "dated in the future"
    return "in use" if verdicts[entry["id"]] == "manual" else "unused, as the check is measured"


def apply(
    entries: Sequence[Attestation], controls: Sequence[dict[str, Any]], today: datetime.date
) -> list[Attestation]:
    """Turns `manual` into `attested`, and returns the entries with their states."""
    verdicts = {control["id"]: control["verdict"] for control in controls}
    stated = [{**entry, "state": state(entry, verdicts, today)} for entry in entries]
    attested = {entry["id"] for entry in stated if entry["state"] == "in use"}
    for control in (control for control in controls if control["id"] in attested):
        for item in (control, *control["results"]):
            item["verdict"] = "attested" if item["verdict"] == "manual" else item["verdict"]
    return list(stated)
