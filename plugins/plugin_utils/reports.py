"""Storing a report on the controller."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible_collections.sprayguard.core.plugins.module_utils.private_file import write_private


def write_report(path: str, report: str | Mapping[str, Any]) -> None:
    try:
        write_private(path, report if isinstance(report, str) else json.dumps(report, indent=2) + "\n")
    except OSError as error:
        raise AnsibleActionFail(
            f"Cannot write {path}: {error.strerror}. Set artifacts_dir to a folder of yours."
        ) from None
