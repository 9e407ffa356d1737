"""Cuts kube-bench's results down, on the node, to what each check is about.

Its `actual_value` can be the command line of any process that a grep matched, etcd's whole environment or a whole
configuration file. Any of these may hold a secret, so only the settings that the check names are kept.
"""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, Mapping

MOST_LINES, LONGEST_LINE = 20, 1200
_SUBJECT = re.compile(r"(?:^| AND | OR )'([^']+)'")
_COMPLAINT = re.compile(r"(?:/\S*/)?(?:sh|bash|stat|find|xargs|grep|cat|ps|sed|awk|tr|tail): ")
_READS_PROCESSES = re.compile(r"\s*/bin/ps\b")


def reduce(result: Mapping[str, Any]) -> dict[str, Any]:
    actual, expected = result.get("actual_value", ""), result.get("expected_result", "")
    broad = bool(_READS_PROCESSES.match(result["audit"]) or result.get("AuditConfig") or result.get("AuditEnv"))
    error = _error(result.get("reason", ""))
    if result.get("AuditEnv") and actual.startswith("cat: "):  # which kube-bench takes for an environment
        actual, error = "", "the scanner can read the environment only if exactly one process is named etcd"
    elif not error and any(map(_COMPLAINT.match, actual.splitlines())):  # a pipe's status is that of its last command
        error = _failure(actual, "it printed an error")
    if error or not actual.strip():
        lines = []
    elif broad:
        lines = [line for name in dict.fromkeys(_SUBJECT.findall(expected)) for line in _setting(name, actual)]
    else:
        counts = Counter(line.strip() for line in actual.splitlines() if line.strip())
        lines = [line if count == 1 else f"{line} ({count} times)" for line, count in counts.items()]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"and {len(lines) - MOST_LINES} more lines"]
    return {
        "state": result["status"],
        "command": "\n".join(
            filter(None, (result.get(key, "").strip() for key in ("audit", "AuditConfig", "AuditEnv")))
        ),
        "expected": expected,
        "evidence": [line[:LONGEST_LINE] for line in lines],
        "error": error,
        "remedy": result.get("remediation", "").strip(),
    }


def _error(reason: str) -> str:
    """kube-bench quotes a failed command's whole output."""
    if not reason.startswith("failed to run"):
        return ""
    return _failure(reason.partition(", output: ")[2], reason.rpartition(", error: ")[2][:80])


def _failure(output: str, otherwise: str) -> str:
    cause = re.search(r"No such file or directory|Permission denied|not found", output)
    return f"the scanner's command failed: {cause.group() if cause else otherwise}"


def _setting(name: str, text: str) -> list[str]:
    if name.startswith("{"):
        keys = re.findall(r"\.(\w+)", name)
        value = yaml_value(keys, text)
        return [f"{'.'.join(keys)} is not set" if value is None else f"{'.'.join(keys)}: {value}"]
    found = re.findall(rf"(?<![\w-]){re.escape(name)}(?:=[^\s,]*(?:,\S+)?)?(?![\w-])", text)
    return list(dict.fromkeys(found)) or [f"{name} is not set"]


def yaml_value(keys: list[str], text: str) -> str | None:
    """A scalar or a list of scalars in block-style YAML, as Kubespray and kubeadm write it. Nodes have no parser."""
    trail: list[tuple[int, str]] = []
    values: list[str] | None = None
    for line in text.splitlines():
        entry = re.match(r"( *)\"?(\w+)\"?:(?: +(.*))?$", line.rstrip())
        if entry:
            if values is not None:
                break
            depth = len(entry.group(1))
            trail = [*(step for step in trail if step[0] < depth), (depth, entry.group(2))]
            if [key for __, key in trail] == keys:
                values = [entry.group(3)] if entry.group(3) else []
        elif values is not None and line.lstrip().startswith("- "):
            values.append(line.strip()[2:])
    return None if values is None else ", ".join(re.sub(r"\s+#.*", "", value) for value in values)
