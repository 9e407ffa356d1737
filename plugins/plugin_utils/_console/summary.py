"""The few lines with which every playbook ends."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.command_line import from_here
from ansible_collections.sprayguard.core.plugins.plugin_utils._console.phases import clock
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import printable, some_names

CONTROLLER = "the controller"
PROOF = re.compile(r"(Verify|Audit): ")
BACKUP = re.compile(r"^Wrote and read back .*?([\w.-]+\.tar\.age)$", re.MULTILINE)
VERIFYS_WARNING = re.compile(r"^(\w+) +(\S+) +warning  (.*)", re.MULTILINE)
# Kubespray causes these in every run, and they say nothing of the cluster.
STRAY = re.compile(
    r"Could not match supplied host pattern, ignoring: (bastion|calico_rr|_kubespray_needs_etcd|\||first)$"
    r"|raw module does not support the environment keyword|Found both group and host with same name: bastion$"
    r"|Skipped '\S+/(patches|ssl)' path due to this access issue: .* is not a directory"
)
NEXT = {
    "preflight": "cluster",
    "cluster": "compliance",
    "harden": "compliance",
    "backup": "restore_drill -e restore_from={backup} -e restore_identity=KEY_FILE",
    "upgrade_cluster": "backup",
    "rotate_ca": "backup",
    "rotate_encryption_key": "backup",
    "rotate_service_account_key": "backup",
}


@dataclass
class Summary:
    playbook: str
    started: float
    is_check: bool = False
    warnings: list[str] = field(default_factory=list)
    proofs: dict[str, str] = field(default_factory=dict)  # the last of each kind
    backup: str = "latest"  # which a schedule with no remote refuses, so one that this run wrote goes by its name

    def read(self, text: str) -> None:
        self.proofs |= {found[1]: line for line in text.splitlines() if (found := PROOF.match(line))}
        self.backup = found[1] if (found := BACKUP.search(text)) else self.backup
        self.warnings += [f"{check}, {host}: {detail}" for check, host, detail in VERIFYS_WARNING.findall(text)]

    def headline(self, has_failed: bool, now: float) -> str:
        return f"{self.playbook} {'failed after' if has_failed else 'finished in'} {clock(now - self.started)}."

    def lines(self, changed: Mapping[str, int], artifacts: Path | None, log: Path | None) -> Iterator[str]:
        places = sorted(changed, key=lambda place: (place == CONTROLLER, place))
        counts = some_names([f"{place} ({changed[place]})" for place in places if changed[place]])
        reports = sorted(path.name for path in artifacts.glob("*.*") if self._is_new(path)) if artifacts else []
        kubeconfig = artifacts and artifacts / "admin.conf"
        rows = [
            ("To change" if self.is_check else "Changed", f"tasks on {counts}" if counts else "nothing"),
            *(("Checked", line) for line in self.proofs.values()),
            *(("Warning", " ".join(warning.split())) for warning in dict.fromkeys(self.warnings)),
            ("Reports", f"{', '.join(reports)} in {from_here(artifacts)}" if artifacts and reports else ""),
            ("Kubeconfig", from_here(kubeconfig) if kubeconfig and kubeconfig.exists() else ""),
            ("Log", str(log or "")),
        ]
        yield from (row(title, text) for title, text in rows if text)

    def _is_new(self, path: Path) -> bool:
        return path.suffix in (".json", ".html") and path.stat().st_mtime >= self.started


def row(title: str, text: str) -> str:
    return f"  {title:<11} {printable(text)}"
