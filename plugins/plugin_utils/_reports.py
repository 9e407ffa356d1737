"""Storing a report on the controller."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from ansible_collections.sprayguard.core.plugins.module_utils._host.files import write_file
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def as_json(content: object) -> str:
    return json.dumps(content, indent=2) + "\n"


def write_report(path: str, report: str | bytes | Mapping[str, Any]) -> None:
    try:
        write_file(path, report if isinstance(report, str | bytes) else as_json(report))
    except OSError as error:
        raise RefusalError(f"Cannot write {path}: {error.strerror}. Set artifacts_dir to a folder of yours.") from None
