"""drill.json, and its summary."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._backup.manifest import age, made_at
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup.drill.contents import Certificates

VERSION, NAME = 1, "drill.json"


@dataclass
class Report:
    """What a failed drill did not reach stays None."""

    file: str
    backup: dict[str, Any] | None = None
    programs: dict[str, str] | None = None
    certificates: dict[str, Any] | None = None
    secrets: int | None = None
    objects: dict[str, int] | None = None
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def note_backup(self, manifest: Mapping[str, Any], now: float) -> None:
        self.backup = {name: manifest[name] for name in ("id", "reason", "cluster_name", "identity")}
        self.backup["age_seconds"] = int(now - made_at(manifest))
        self.warnings += [f"The backup is incomplete. {problem}" for problem in manifest["problems"]]

    def note_certificates(self, found: Certificates) -> None:
        first = min(found.ends).isoformat(timespec="seconds") if found.ends else None
        self.certificates = {"checked": found.checked, "first_expiry": first}
        self.failures += found.failures
        self.warnings += found.warnings

    def note_answer(self, answer: Mapping[str, Any]) -> None:
        self.secrets, self.objects = answer.get("secrets"), answer.get("objects")
        self.failures += [f"{answer['failure'].rstrip('.')}."] if "failure" in answer else []
        for kind, cause in answer.get("unread", {}).items():
            if "conversion webhook" in cause:
                self.warnings.append(f"{kind} was not counted, since only a webhook of the live cluster converts it.")
            else:
                self.failures.append(f"Not every {kind} can be read: {cause}.")

    def document(self, started: float, ended: float) -> dict[str, Any]:
        return {
            "version": VERSION,
            "time": datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds"),
            "result": "failed" if self.failures else "passed",
            "seconds": round(ended - started, 1),
            **asdict(self),
        }

    def summary(self, seconds: float) -> Iterator[str]:
        yield f"The drill {'failed' if self.failures else 'passed'} in {seconds:.0f} s: {self.file.rpartition('/')[2]}"
        if self.backup:
            yield (
                "  Backup {id} ({reason}) of {cluster_name}, ".format(**self.backup)
                + f"{age(self.backup['age_seconds'])} old"
            )
        if self.objects is not None:
            total = sum(self.objects.values())
            yield f"  {self.secrets} Secrets opened, among {total} objects of {len(self.objects)} kinds"
        if self.certificates and self.certificates["first_expiry"]:
            yield "  {checked} certificates checked; the first ends on {first_expiry:.10}".format(**self.certificates)
