"""What has changed since the report of the run before."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Report = Mapping[str, Any]
# A report of release 0.2 has only statuses, and decides no unscored check.
_VERDICT_OF = {"unscanned": "unknown", "waived": "fail"}


def _objects(control: Report) -> set[str]:
    return {name for result in control["results"] for name in result.get("objects", ())}


def changes(before: Report, now: Report) -> dict[str, Any] | None:
    """None if `before` is another cluster's."""
    uids = {report.get("identity", {}).get("uid") for report in (before, now)} - {None}
    if before["cluster"] != now["cluster"] or len(uids) > 1:
        return None
    earlier, found = {control["id"]: control for control in before["controls"]}, []
    for control in (control for control in now["controls"] if control["id"] in earlier):
        old = earlier[control["id"]]
        verdict = old.get("verdict") or _VERDICT_OF.get(old["status"], old["status"])
        is_comparable = {verdict, control["verdict"]} <= {"pass", "fail"}  # what was not read has not gone
        was, are = (_objects(old), _objects(control)) if is_comparable else (set(), set())
        if verdict != control["verdict"] or was != are:
            names = {"new": sorted(are - was), "gone": sorted(was - are)}
            found.append({"id": control["id"], "before": str(verdict), "now": control["verdict"], **names})
    return {"since": str(before["time"]), "controls": found}


def since(path: Path, now: Report) -> dict[str, Any] | None:
    """None if there is no report to compare with."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        return changes(json.loads(path.read_bytes()), now)
    return None
