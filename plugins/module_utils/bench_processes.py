"""The node's own Kubernetes and etcd processes, as the compliance checks need them."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from ansible_collections.sprayguard.core.plugins.module_utils.observe_host import Flags, parse_flags

PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd", "kubelet", "kube-proxy")


class Process(NamedTuple):
    root: str  # its view of the file system
    flags: Flags

    def flag(self, name: str, default: str = "") -> str:
        return self.flags.get(name, [default])[-1]


def running(proc: str = "/proc") -> dict[str, Process]:
    """The youngest process of each program on the host's network. Pods may run programs of the same names."""
    found = []
    network = os.readlink(f"{proc}/self/ns/net")
    for folder in Path(proc).glob("[0-9]*"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            command, *arguments = (folder / "cmdline").read_bytes().decode(errors="replace").rstrip("\0").split("\0")
            program = os.path.basename(command)
            if program in PROGRAMS and os.readlink(folder / "ns/net") == network:
                started = int((folder / "stat").read_bytes().rpartition(b")")[2].split()[19])
                found.append((started, program, Process(f"{folder}/root", parse_flags(arguments))))
    return {program: process for __, program, process in sorted(found, key=lambda entry: entry[0])}
