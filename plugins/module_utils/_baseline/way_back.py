"""A copy of what decides who gets in, and a timer that puts it back unless the controller proves that it still does."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import shutil
import sys
from dataclasses import dataclass
from typing import Iterator, Sequence

from ansible_collections.sprayguard.core.plugins.module_utils._host import records, timers
from ansible_collections.sprayguard.core.plugins.module_utils._host.errors import NodeError
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import put, read, write_file
from ansible_collections.sprayguard.core.plugins.module_utils._host.programs import call, run

VERSION = 1
UNIT = "sprayguard-os-undo"
SAVED = (
    *("/etc/ssh", "/etc/sysconfig/sshd", "/etc/passwd", "/etc/shadow", "/etc/login.defs", "/etc/securetty"),
    *("/etc/pam.d", "/etc/security", "/usr/share/pam-configs", "/var/lib/pam", "/etc/libuser.conf", "/etc/profile.d"),
    *("/etc/sysctl.d/90-dev-sec.conf", "/etc/modprobe.d/dev-sec.conf", "/etc/fstab", "/etc/audit/auditd.conf"),
    *("/etc/systemd/coredump.conf.d", "/etc/sysconfig/init", "/etc/default/ufw", "/etc/systemd/system/ssh.socket"),
    *(f"/etc/systemd/system/{name}/ssh.socket" for name in ("ssh.service.requires", "sockets.target.wants")),
    "/etc/systemd/system/ssh.service.d",
)
_SERVICE = """\
[Unit]
Description=Undo a baseline after which Ansible did not log in

[Service]
Type=oneshot
ExecStart="{python}" -I "{program}" "{home}"
"""
# After a power cut, it counts from the boot.
_TIMER = """\
[Unit]
Description=Undo a baseline after which Ansible did not log in

[Timer]
OnActiveSec={seconds}
AccuracySec=1

[Install]
WantedBy=timers.target
"""


@dataclass(frozen=True)
class WayBack:
    home: str  # the folder that holds ours
    root: str = ""

    @property
    def folder(self) -> str:
        return f"{self.home}/os-undo"

    @property
    def record(self) -> str:
        return f"{self.folder}/record.json"

    def begin(self, sysctls: Sequence[str], seconds: int) -> None:
        """The copy of a killed run stays, since it is from before that run's changes."""
        with self._alone():
            if not os.path.exists(self.record):
                shutil.rmtree(self.folder, ignore_errors=True)
                os.makedirs(self.folder, 0o700)
                for path in SAVED:
                    _mirror(self.root + path, f"{self.folder}/copy{path}")
                os.sync()
                values = {name: value for name in sysctls if (value := read(self._sysctl(name))) is not None}
                write_file(self.record, json.dumps({"version": VERSION, "paths": SAVED, "sysctls": values}))
            self._arm(seconds)

    def extend(self, seconds: int) -> None:
        with self._alone():
            self._require_copy()
            self._arm(seconds)

    def keep(self) -> None:
        with self._alone():
            self._require_copy()
            self._forget()

    def undo(self) -> None:
        with self._alone():
            if stored := records.load(self.record, VERSION, paths=list, sysctls=dict):
                if stored["version"] != VERSION:
                    raise NodeError(f"{self.record} is from a later Sprayguard. Finish with that release")
                for path in stored["paths"]:
                    _mirror(f"{self.folder}/copy{path}", self.root + path)
                for name, value in stored["sysctls"].items():
                    # The kernel lets some be raised only, until the next boot.
                    with contextlib.suppress(OSError), open(self._sysctl(name), "w") as file:
                        file.write(value)
                os.sync()
                run("systemctl", "daemon-reload")
                is_debian = os.path.exists(f"{self.root}/etc/debian_version")
                service = "ssh.service" if is_debian else "sshd.service"
                call(["systemctl", "reset-failed", service], 60)
                run("systemctl", "restart", service)
            self._forget()

    def _sysctl(self, name: str) -> str:
        return f"{self.root}/proc/sys/{name.replace('.', '/')}"

    def _unit(self, kind: str) -> str:
        return f"{self.root}/etc/systemd/system/{UNIT}.{kind}"

    def _require_copy(self) -> None:
        if not os.path.exists(self.record):
            raise NodeError("its time ran out, and it undid the baseline. Raise hardening_os_timeout")

    def _arm(self, seconds: int) -> None:
        program = f"{self.folder}/undo.pyz"
        write_file(program, timers.application(sys.modules[__name__]))
        write_file(
            self._unit("service"), _SERVICE.format(python=sys.executable, program=program, home=self.home), 0o644
        )
        write_file(self._unit("timer"), _TIMER.format(seconds=seconds), 0o644)
        for command in (["daemon-reload"], ["enable", f"{UNIT}.timer"], ["restart", f"{UNIT}.timer"]):
            run("systemctl", *command)

    def _forget(self) -> None:
        put(self.record, None)
        if os.path.exists(self._unit("timer")):
            run("systemctl", "disable", "--now", f"{UNIT}.timer")
        for kind in ("timer", "service"):
            put(self._unit(kind), None)
        shutil.rmtree(self.folder, ignore_errors=True)
        run("systemctl", "daemon-reload")

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        os.makedirs(self.home, 0o700, exist_ok=True)
        descriptor = os.open(self.home, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def _mirror(source: str, target: str) -> None:
    """Make `target` what `source` is, with owners, modes and labels, or remove it. No file is ever half written."""
    is_folder, was_folder = (os.path.isdir(path) and not os.path.islink(path) for path in (source, target))
    if is_folder and was_folder:
        for name in {*os.listdir(source), *os.listdir(target)}:
            _mirror(f"{source}/{name}", f"{target}/{name}")
        return
    draft = f"{os.path.dirname(target)}/.{os.path.basename(target)}.{UNIT}"
    if os.path.lexists(source):
        run("mkdir", "-p", os.path.dirname(target))
        run("cp", "--archive", "--no-target-directory", "--remove-destination", source, draft)
    if was_folder:
        shutil.rmtree(target)
    elif is_folder or not os.path.lexists(source):
        put(target, None)
    if os.path.lexists(source):
        os.replace(draft, target)


def main() -> int:
    WayBack(sys.argv[1]).undo()
    sys.stdout.write("No new login was proven in time, so the files from before the baseline are back.\n")
    return 0
