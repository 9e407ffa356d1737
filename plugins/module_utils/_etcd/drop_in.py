"""The files that make systemd start Kubespray's etcd as the user etcd."""

from __future__ import annotations

_TEXT = """\
# Sprayguard: etcd does not run as root. `systemctl revert {unit}` and a restart undo this.
[Service]
User=etcd
Group=etcd
ExecStartPre=+/bin/sh {script} {settings} {run}
EnvironmentFile=-{run}/env
ExecStopPost=+/bin/rm -rf {run}
"""


class DropIn:
    """`root` is the folder that holds etc and run."""

    def __init__(self, root: str, unit: str) -> None:
        root = root.rstrip("/")
        self.unit, self.service = unit, f"{root}/etc/systemd/system/{unit}.service"
        self.folder = f"{self.service}.d"
        self.path, self.script = f"{self.folder}/sprayguard.conf", f"{self.folder}/prepare.sh"
        self.settings, self.copies = f"{root}/etc/{unit}.env", f"{root}/run/{unit}-tls"

    def files(self, script: str) -> dict[str, str]:
        text = _TEXT.format(unit=self.unit, script=self.script, settings=self.settings, run=self.copies)
        return {self.script: script, self.path: text}

    @property
    def refresh_command(self) -> list[str]:
        """Renews the copies of the certificates, and prints which had changed."""
        return ["/bin/sh", self.script, self.settings, self.copies, "--certificates-only"]
