"""What a host's SSH server does now. devsec.hardening writes its configuration anew, and would lose that."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

REVOKED = "/etc/ssh/revoked_keys"  # which devsec.hardening overwrites
COMMANDS = {
    "settings": 'PATH="$PATH:/usr/sbin:/sbin" sshd -T',
    "blocks": "cd /etc/ssh && { cat sshd_config; grep -iq '^ *include' sshd_config && cat sshd_config.d/*.conf; } | "
    "grep -iE '^[[:space:]]*match[[:space:]]'",
    "revoked": f"cat {REVOKED}",
    "keys": "ls -d /etc/ssh/ssh_host_*_key",
    "user": 'echo "${SUDO_USER:-${DOAS_USER:-$(logname || id -un)}}"',
}
# Prints the process of sshd that serves this login, if it runs as root.
SESSION = """[ "$(id -u)" = 0 ] || exit 0; p=$$; while [ "$p" -gt 1 ]; do
case $(cat /proc/$p/comm) in sshd*) echo "@session $p"; break;; esac
p=$(sed -n 's/^PPid:[[:space:]]*//p' /proc/$p/status); done"""

_LISTS = {f"{verb}{whom}": f"ssh_{verb}_{whom}" for verb in ("allow", "deny") for whom in ("users", "groups")}
_WAYS_IN = (
    *("trustedusercakeys", "authorizedprincipalsfile", "revokedkeys"),
    *(f"authorized{what}command{user}" for what in ("keys", "principals") for user in ("", "user")),
)
_OWN_BLOCK = "match group sftponly"


def session(output: str) -> str:
    return "".join(re.findall(r"^@session (\d+)", output, re.MULTILINE))


@dataclass(frozen=True)
class Server:
    settings: Mapping[str, Sequence[str]]
    blocks: Sequence[str] = ()  # its Match lines, but for devsec.hardening's own
    revoked: Sequence[str] = ()
    keys: Sequence[str] = ()
    user: str = ""  # who Ansible logs in as

    @classmethod
    def parse(cls, answers: Mapping[str, str]) -> Server:
        settings: dict[str, list[str]] = {}
        for line in answers["settings"].splitlines():
            name, __, value = line.partition(" ")
            settings.setdefault(name.lower(), []).append(value)
        lines = {name: [" ".join(line.split()) for line in text.splitlines()] for name, text in answers.items()}
        blocks = [line for line in lines["blocks"] if line.lower() not in (_OWN_BLOCK, "match all")]
        revoked = [line for line in lines["revoked"] if line and not line.startswith("#")]
        return cls(settings, blocks, revoked, lines["keys"], answers["user"].strip())

    def all(self, name: str) -> list[str]:
        return [value for value in self.settings.get(name, ()) if value != "none"]

    def kept(self) -> dict[str, Any]:
        """The variables that keep where it listens, how it proves itself, and who is let in or kept out."""
        addresses = self.all("listenaddress")
        usual = {f"{host}:{port}" for host in ("0.0.0.0", "[::]") for port in self.all("port")}
        keys = [path for path in self.all("hostkey") if path in self.keys or not path.startswith("/etc/ssh/ssh_host_")]
        ways = [f"{name} {value}" for name in _WAYS_IN for value in self.all(name) if value != REVOKED]
        return {
            "ssh_server_ports": self.all("port"),
            "ssh_listen_to": [] if set(addresses) == usual else sorted(addresses),
            "ssh_host_key_files": keys,
            "ssh_host_certificates": self.all("hostcertificate"),
            "ssh_authorized_keys_file": " ".join(self.all("authorizedkeysfile")),
            "ssh_server_revoked_keys": list(self.revoked) if REVOKED in self.all("revokedkeys") else [],
            "sshd_custom_options": ways,
            **{variable: " ".join(self.all(name)) for name, variable in _LISTS.items()},
        }
