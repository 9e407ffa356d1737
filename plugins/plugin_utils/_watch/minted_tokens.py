"""The controller's note of the join tokens that it saw Kubespray create: one small file per token, with no secret."""

from __future__ import annotations

import contextlib
import json
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible import constants
from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file

KEEP_SECONDS = 7 * 86400  # Kubespray's tokens last a day.
_TASK_FILE = re.compile(r"/roles/kubernetes/(?:control-plane/tasks/kubeadm-setup|kubeadm/tasks/main)\.yml:\d+$")
_OUTPUT = {
    "temp_token": re.compile(r"^([a-z0-9]{6})\.[a-z0-9]{16}$", re.M),
    "kubeadm_init": re.compile(r"Using token: ([a-z0-9]{6})\.[a-z0-9]{16}"),
}


def minted_by(task_path: str, register: str | None, result: Mapping[str, Any]) -> list[str]:
    """The ids of the tokens that this result proves to be Kubespray's."""
    if register not in _OUTPUT or not _TASK_FILE.search(task_path):
        return []
    return _OUTPUT[register].findall(str(result.get("stdout", "")))


def _folder() -> Path:
    return Path(constants.ANSIBLE_HOME).expanduser() / "sprayguard" / "tokens"


def note(token_id: str) -> None:
    write_file(_folder() / f"{token_id}.json", json.dumps({"version": 1, "id": token_id}))
    for path in _folder().glob("??????.json"):
        with contextlib.suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - KEEP_SECONDS:
                path.unlink()


def noted() -> list[str]:
    return sorted(path.stem for path in _folder().glob("??????.json"))
