"""The table as types, and what becomes of the faults that an inventory meets."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, Verdict, some_names


@dataclass(frozen=True)
class Fault:
    """The head of faults.yml explains the fields."""

    id: str
    upstream: int
    when: list[str]
    effect: str
    remedy: str
    evidence: dict[str, str]
    refuses: bool = False
    mend: dict[str, Any] = field(default_factory=dict)
    each_host: bool = False
    jobs: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"https://github.com/kubernetes-sigs/kubespray/issues/{self.upstream}"

    def concerns(self, job: str) -> bool:
        return not self.jobs or job in (*self.jobs, "preflight")


@dataclass(frozen=True)
class Finding:
    fault: Fault
    host: str
    given: Collection[str]  # the names of the operator's own variables

    @property
    def is_mended(self) -> bool:
        return bool(self.fault.mend) and not any(name in self.given for name in self.fault.mend)


@dataclass
class Outcome(Verdict):
    mended: list[str] = field(default_factory=list)
    variables: list[dict[str, Any]] = field(default_factory=list)


def parse(text: str) -> list[Fault]:
    return [Fault(**item) for item in yaml.safe_load(text)["faults"]]


def without(faults: Sequence[Fault], accepted: Collection[str]) -> list[Fault]:
    if unknown := set(accepted) - {fault.id for fault in faults}:
        raise RefusalError(f"known_faults_accept has the unknown id {min(unknown)!r}. See docs/known-faults.md.")
    return [fault for fault in faults if fault.id not in accepted]


def judge(findings: Sequence[Finding]) -> Outcome:
    outcome = Outcome()
    groups: dict[tuple[str, bool], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.fault.id, finding.is_mended), []).append(finding)
    for (__, is_mended), group in groups.items():
        fault, hosts = group[0].fault, [finding.host for finding in group]
        text = (f"{some_names(hosts)}: " if fault.each_host else "") + f"{fault.effect} ({fault.url})."
        if is_mended:
            outcome.mended.append(f"{text} This run sets {_settings(fault.mend)}.")
            outcome.variables += [{"host": h, "name": n, "value": v} for h in hosts for n, v in fault.mend.items()]
        else:
            way_out = "go on all the same" if fault.refuses else "end this warning"
            text += f" {fault.remedy}. To {way_out}, list {fault.id} in known_faults_accept."
            (outcome.refusals if fault.refuses else outcome.warnings).append(text)
    return outcome


def _settings(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}: {value}" for name, value in values.items())
