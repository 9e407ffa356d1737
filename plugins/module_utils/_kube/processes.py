"""The node's own Kubernetes and etcd processes, and their flags."""

from __future__ import annotations

import contextlib
import os
import re
import time
from pathlib import Path
from typing import Collection, Dict, List, NamedTuple, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint

Flags = Dict[str, List[str]]

KUBERNETES = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet")
PROGRAMS = (*KUBERNETES, "etcd", "kube-proxy")
_SECRET_FLAG = re.compile(r"(password|secret|token)$")


class Process(NamedTuple):
    root: str  # its view of the file system
    flags: Flags

    @property
    def environment_file(self) -> str:
        return f"{os.path.dirname(self.root)}/environ"

    def flag(self, name: str, default: str = "") -> str:
        return self.flags.get(name, [default])[-1]


def started_at(folder: str) -> float:
    """By the wall clock, of the process with this folder in /proc."""
    age = time.clock_gettime(time.CLOCK_BOOTTIME) - _ticks(Path(folder)) / os.sysconf("SC_CLK_TCK")
    return time.time() - age


def _ticks(path: Path) -> int:
    return int((path / "stat").read_bytes().rpartition(b")")[2].split()[19])


def parse_flags(arguments: Sequence[str]) -> Flags:
    """Every value of each long flag, in order. A flag that is named like a secret gets a fingerprint."""
    flags: Flags = {}
    for argument, following in zip(arguments, [*arguments[1:], "-"]):
        if argument.startswith("--"):
            name, equals, value = argument[2:].partition("=")
            if not equals:
                value = "true" if following.startswith("-") else following
            flags.setdefault(name, []).append(fingerprint(value) if _SECRET_FLAG.search(name) else value)
    return flags


def running(
    programs: Collection[str] = PROGRAMS, folders: Sequence[str] = (), proc: str = "/proc"
) -> dict[str, Process]:
    """The youngest process of each program."""
    return dict(every(programs, folders, proc))


def every(programs: Collection[str], folders: Sequence[str] = (), proc: str = "/proc") -> list[tuple[str, Process]]:
    """With its program's name, the oldest first.

    Pods may run programs of the same names, as hosted control planes do. The node's own are on the host's network,
    and name a file in one of `folders`, if any are given.
    """
    found = []
    for path in Path(proc).glob("[0-9]*"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            command, *arguments = (path / "cmdline").read_bytes().decode(errors="replace").rstrip("\0").split("\0")
            program = os.path.basename(command)
            if program in programs and _is_own(path, arguments, folders):
                found.append((_ticks(path), program, Process(f"{path}/root", parse_flags(arguments))))
    return [(program, process) for __, program, process in sorted(found, key=lambda entry: entry[0])]


def _is_own(path: Path, arguments: Sequence[str], folders: Sequence[str]) -> bool:
    if folders and not any(folder.rstrip("/") + "/" in argument for folder in folders for argument in arguments):
        return False
    try:
        return os.readlink(path / "ns/net") == os.readlink(path.parent / "self/ns/net")
    except PermissionError:
        return bool(folders)
