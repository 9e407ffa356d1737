from __future__ import annotations

DOCUMENTATION = r"""
name: harden_plan
short_description: Put a node's planned changes into lines
description: [Internal to the role C(sprayguard.core.harden).]
options:
  _input: {description: Results of C(harden_step) in check mode., type: list, elements: dict, required: true}
"""

EXAMPLES = r"""
lines: "{{ planned.results | sprayguard.core.harden_plan }}"
"""

RETURN = r"""
_value: {description: The lines., type: list, elements: str}
"""

from collections.abc import Mapping, Sequence
from typing import Any


def harden_plan(results: Sequence[Mapping[str, Any]]) -> list[str]:
    lines = []
    for result in results:
        for path, flags in result["changes"].items():
            lines += [f"write {path}", *(f"    {flag}" for flag in flags)]
        if result["restart"]:
            lines.append(f"restart {', '.join(result['restart'])}")
    return lines or ["nothing to write or restart"]


class FilterModule:
    def filters(self) -> dict[str, Any]:
        return {"harden_plan": harden_plan}
