"""Judges all hosts together. A fault stops the run only if it concerns a host that has yet to join."""

from __future__ import annotations

import statistics
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError, Verdict, some_names

CHECKS = ("clock", "name", "machine_id", "port", "mirror", "disk")
CLOCK_SECONDS = 30
MIRROR = "mirror:"  # begins a label that names no host of the inventory
Problem = tuple[str, str, Sequence[str]]  # the check, the words, and the hosts that it concerns


@dataclass(frozen=True)
class Host:
    name: str
    node: str = ""  # the name that it would join under
    machine: str = ""
    is_new: bool = True
    ahead: Sequence[float] = (0, 0)  # the least and the most that its clock is ahead of the controller's
    free_gb: float | None = None
    knocks: Sequence[Sequence[str]] = field(default_factory=list)  # label, port and outcome
    sets_dns: bool = False  # Kubespray changes its resolver before the first download
    has_other_runtime: bool = True  # than containerd

    @classmethod
    def of(
        cls, name: str, answers: Mapping[str, str], asked: Sequence[float], node: str | None, sets_dns: bool
    ) -> Host:
        """`asked` is when the question went, and when the answer came. `node` is None for a host with no kubelet."""
        now, free = float(answers["time"]), answers["free"].split()[3:4]
        return cls(
            name,
            "" if node is None else (node or answers["name"].strip()).lower(),
            answers["machine"].strip(),
            not answers["joined"],
            (now - asked[1], now + 1 - asked[0]),
            int(free[0]) * 1024 / 1e9 if free and free[0].isdigit() else None,
            sorted(line.split() for line in answers["knocks"].splitlines() if len(line.split()) == 3),
            sets_dns,
            not answers["runtimes"],
        )


def judge(hosts: Sequence[Host], least_gb: float, skipped: Collection[str]) -> Verdict:
    if unknown := sorted(set(skipped) - set(CHECKS)):
        raise RefusalError(f"host_checks_skip names {unknown[0]}. It takes only {', '.join(CHECKS)}.")
    new, verdict = {host.name for host in hosts if host.is_new}, Verdict()
    short = [host.name for host in hosts if host.free_gb is not None and host.free_gb < least_gb]
    disk = [("disk", f"{some_names(short)}: less than {least_gb:g} GB is free for images. Make room.", short)] * bool(
        short
    )
    for check, words, concerned in (*_clocks(hosts), *_twins(hosts), *_knocks(hosts), *disk):
        if check not in skipped:
            (verdict.refusals if new.intersection(concerned) else verdict.warnings).append(f"[{check}] {words}")
    return verdict


def _clocks(hosts: Sequence[Host]) -> Iterator[Problem]:
    least, most = (statistics.median_low(host.ahead[end] for host in hosts) if hosts else 0 for end in (0, 1))
    off = [host for host in hosts if host.ahead[0] - most > CLOCK_SECONDS or least - host.ahead[1] > CLOCK_SECONDS]
    if off:
        listed = some_names([f"{host.name} ({host.ahead[0] - least:+.0f} s)" for host in off])
        words = (
            f"The clock of {listed} is off the others', so new certificates would not be valid yet. Set it, with NTP."
        )
        yield "clock", words, [host.name for host in off]


def _twins(hosts: Sequence[Host]) -> Iterator[Problem]:
    ways = (
        ("name", "node", "would be one node", "Give each its own host name, or its own kube_override_hostname"),
        (
            "machine_id",
            "machine",
            "have the same /etc/machine-id",
            "Delete it on the clones, and run systemd-machine-id-setup",
        ),
    )
    for check, part, words, remedy in ways:
        alike: dict[str, list[str]] = {}
        for host in (host for host in hosts if getattr(host, part)):
            alike.setdefault(getattr(host, part), []).append(host.name)
        yield from ((check, f"{some_names(names)} {words}. {remedy}.", names) for names in alike.values() if names[1:])


def _knocks(hosts: Sequence[Host]) -> Iterator[Problem]:
    """A host that did not answer SSH says nothing of the network."""
    answered, failed = {host.name for host in hosts}, dict[tuple[str, str], list[str]]()
    for host in hosts:
        for label, port, outcome in host.knocks:
            is_lost = outcome in ("closed", "nameless") and label.startswith(MIRROR)
            is_excused = outcome == "nameless" and host.sets_dns
            if (outcome == "blocked" or is_lost) and not is_excused and (label in answered or label.startswith(MIRROR)):
                failed.setdefault((label, port), []).append(host.name)
    for (label, port), names in failed.items():
        if label.startswith(MIRROR):
            server = f"{label.removeprefix(MIRROR)} at port {port}"
            yield "mirror", f"{some_names(names)} cannot reach {server}, to download. Set a proxy or a mirror.", names
        else:
            yield (
                "port",
                f"{some_names(names)} cannot reach port {port} of {label}. Open it in the firewall.",
                [*names, label],
            )
