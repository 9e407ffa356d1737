"""Tells from /proc whether a process uses a file, or may come back to it."""

from __future__ import annotations

import contextlib
import os
import time
from typing import NamedTuple

from ansible_collections.sprayguard.core.plugins.module_utils._audit.walk import File


class Process(NamedTuple):
    pid: int
    open_files: dict[str, str]  # link in /proc: base name
    words: bytes  # its command line and environment
    uid: int
    started: float
    client_folder: str  # where a Kubernetes client inside it would write; empty if it can hold none


def snapshot() -> list[Process] | None:
    """Return the processes that we may inspect, or None where there is no /proc to ask."""
    if not os.path.isdir("/proc/self/fd"):
        return None
    booted = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    processes = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # it has ended, or is another user's
            processes.append(_inspect(int(name), booted))
    return processes


def user_of(file: File, processes: list[Process], client_file: bool) -> int | None:
    """Return the id of a process that has the file open or names it.

    The Python client closes its files and opens them again for each connection, so with `client_file` any interpreter
    that could have written this one counts too.
    """
    for process in processes:
        opened = [link for link, name in process.open_files.items() if name == file.name]
        if os.fsencode(file.path) in process.words or any(_same(link, file.path) for link in opened):
            return process.pid
        if (
            client_file
            and process.client_folder
            and process.uid == file.status.st_uid
            and process.started <= file.status.st_mtime + 0.02  # both clocks tick in hundredths of a second
            and _same(process.client_folder, os.path.dirname(file.path))
        ):
            return process.pid
    return None


def _inspect(pid: int, booted: float) -> Process:
    base = f"/proc/{pid}"
    open_files = {}
    for number in os.listdir(f"{base}/fd"):
        with contextlib.suppress(OSError):
            open_files[f"{base}/fd/{number}"] = os.path.basename(os.readlink(f"{base}/fd/{number}"))
    command, environment = _read(f"{base}/cmdline"), _read(f"{base}/environ")
    ticks = int(_read(f"{base}/stat").rpartition(b")")[2].split()[19])
    folder = ""
    if _may_hold_client(base, command):
        variables = dict(item.partition(b"=")[::2] for item in environment.split(b"\0"))
        temp = variables.get(b"TMPDIR") or variables.get(b"TEMP") or variables.get(b"TMP") or b"/tmp"
        folder = f"{base}/root/{os.fsdecode(temp)}"
    started = booted + ticks / os.sysconf("SC_CLK_TCK")
    return Process(pid, open_files, command + environment, os.stat(base).st_uid, started, folder)


def _may_hold_client(base: str, command: bytes) -> bool:
    if b"(mitogen:" in command or b"AnsiballZ_" in command:
        return True
    if any(word.endswith(b"ansible-playbook") for word in command.split(b"\0")[:3]):
        return False  # it loads the client only in workers, and they end with their task
    return b"/_yaml." in _read(f"{base}/maps")  # the client imports PyYAML; firewalld, tuned and their like do not


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def _same(first: str, second: str) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False
