"""The operator lock: a file per run on each control plane and etcd member, which that run keeps touching.

A run first writes its file and then looks for others, so two that start together cannot both go on.
"""

from __future__ import annotations

import random
import re
import shlex
import time
from collections.abc import Callable
from dataclasses import dataclass

from ansible_collections.sprayguard.core.plugins.module_utils._rollout.lock import LEASE_SECONDS
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import RECORDS, Job
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

VERSION = 1
BEAT_SECONDS = 15


class BusyError(RefusalError):
    """A live run holds the lock."""


@dataclass
class Holder:
    name: str
    touched: int
    age: int
    is_sharing: bool
    who: str


@dataclass
class Lock:
    """One run's claim on one host. `shell` runs a script there as root."""

    shell: Callable[[str], str]
    folder: str
    state_dir: str
    run: str
    job: Job
    who: str

    @property
    def path(self) -> str:
        return f"{self.folder}/run-{self.run}"

    def acquire(self, *, look_only: bool) -> list[str]:
        """Wait out a run that has died, and refuse one that lives. Returns the unfinished jobs on this host."""
        first_seen: dict[str, tuple[int, float]] = {}
        while True:
            output = self.shell(("" if look_only else f"{self._write()} && ") + self._look())
            rivals = [holder for holder in _holders(output) if self._is_rival(holder)]
            dead = []
            for holder in rivals:
                touched, since = first_seen.setdefault(holder.name, (holder.touched, time.monotonic()))
                if holder.touched != touched:
                    if not look_only:
                        self.release()
                    raise BusyError(f"another run holds the lock: {holder.who}. Wait for it to end.")
                if max(holder.age, time.monotonic() - since) > LEASE_SECONDS:
                    dead.append(f"{self.folder}/{holder.name}")
            if dead and not look_only:
                self.shell(shlex.join(["rm", "-f", *dead]))
            if len(dead) == len(rivals):
                return re.findall(r"^@unfinished (\w+)", output, re.MULTILINE)
            if not look_only:
                self.release()
            time.sleep(random.uniform(1, 2))

    def beat(self) -> None:
        """A reboot takes the folder along. A file that is missing by itself was taken by another run."""
        self.shell(
            f"if [ -d {shlex.quote(self.folder)} ]; then touch -c {shlex.quote(self.path)}; else {self._write()}; fi"
        )

    def release(self) -> None:
        self.shell(f"rm -f {shlex.quote(self.path)}")

    def _is_rival(self, holder: Holder) -> bool:
        return holder.name != f"run-{self.run}" and not (holder.is_sharing and self.job.is_sharing)

    def _write(self) -> str:
        text = f"{VERSION} {'shared' if self.job.is_sharing else 'alone'} {self.job.name}.yml, {self.who}"
        return f"umask 077 && mkdir -p {shlex.quote(self.folder)} && echo {shlex.quote(text)} >{shlex.quote(self.path)}"

    def _look(self) -> str:
        return (
            f'{{ for file in {shlex.quote(self.folder)}/run-*; do touched=$(date -r "$file" +%s 2>/dev/null) && '
            'echo "@holder ${file##*/} $touched $(date +%s) $(head -c 400 "$file" | head -n 1)"; done; '
            f"for job in {' '.join(RECORDS)}; do "
            f'[ ! -e {shlex.quote(self.state_dir)}/$job.json ] || echo "@unfinished $job"; done; }}'
        )


def _holders(output: str) -> list[Holder]:
    found = re.findall(r"^@holder (run-[\w-]+) (\d+) (\d+) ?(?:\d+ (\w+) )?(.*?)\r?$", output, re.MULTILINE)
    return [Holder(name, int(at), int(now) - int(at), mode == "shared", who) for name, at, now, mode, who in found]
