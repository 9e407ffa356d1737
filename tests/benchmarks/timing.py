"""The wall time, CPU and memory of one ansible-playbook."""

import contextlib
import os
import subprocess
import sys
import time
from dataclasses import dataclass

import psutil

from tests.support.paths import ROOT

LOGS = ROOT / ".cache" / "bench"


@dataclass
class Figures:
    wall: float
    cpu: float
    megabytes: float


def megabytes(pid):
    """Of a process, all below it, and its forks that keep the operator lock, with shared pages counted once."""
    total, top = 0, psutil.Process(pid)
    command = top.cmdline()
    forks = [other for other in psutil.process_iter(["cmdline"]) if command and other.info["cmdline"] == command]
    for process in {top, *top.children(recursive=True), *forks}:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**20


def timed(command, log, may_fail_with=""):
    started, peak = time.monotonic(), 0
    with log.open("w") as file:
        process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    looked = 0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if time.monotonic() > looked + 3:
            peak, looked = max(peak, megabytes(process.pid)), time.monotonic()
        time.sleep(0.2)
    if ended[1] and not (may_fail_with and may_fail_with in log.read_text()):
        sys.exit(f"The run failed; see {log}")
    return Figures(time.monotonic() - started, ended[2].ru_utime + ended[2].ru_stime, peak)
