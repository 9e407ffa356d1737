"""Moving a spool between a host and the controller."""

from __future__ import annotations

import contextlib
import re
import secrets
import shlex
from collections.abc import Iterator
from pathlib import Path

from ansible import constants
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.actions import HostAction
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)


def local_spool(host: str, part: str) -> Path:
    """Ansible removes this folder when the run ends."""
    return Path(constants.DEFAULT_LOCAL_TMP, f"spool-{_safe(host)}-{part}")


def new_secret() -> str:
    return secrets.token_hex(24)


def remote_folder(action: HostAction) -> str:
    return f"{action.layout.spool_dir}/sprayguard-spool-{_safe(action.name)}"


def make_remote_folder(action: HostAction) -> None:
    """It belongs to the user who logs in, since files are copied without root. One from a killed run goes."""
    user = re.findall(r"^@(\d+)", action.shell("echo @$(id -u)", as_root=False), re.MULTILINE)[-1]
    folder = shlex.quote(remote_folder(action))
    action.shell(f"rm -rf {folder} && mkdir -m 700 {folder} && chown {user} {folder}")


@contextlib.contextmanager
def remote_spool(action: HostAction) -> Iterator[str]:
    make_remote_folder(action)
    try:
        yield f"{remote_folder(action)}/spool"
    finally:
        with contextlib.suppress(RefusalError):
            action.shell(f"rm -rf {shlex.quote(remote_folder(action))}")
