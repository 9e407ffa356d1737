"""The evidence pack: one dated archive for each run."""

from __future__ import annotations

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ansible_collections.sprayguard.core.plugins.plugin_utils._compliance.outcome import Node
from ansible_collections.sprayguard.core.plugins.plugin_utils._reports import as_json

VERSION, FOLDER = 1, "evidence"
OTHERS = {"verify.json": "verify.yml", "audit.json": "audit.yml", "drill.json": "restore_drill.yml"}


def _safe(name: str) -> str:
    return re.sub(r"[^\w.-]|^\.", "_", name, flags=re.ASCII)


def other_reports(folder: Path) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """A line for each of the other playbooks' last reports, and the content of those that can be read."""
    lines, files = [], {}
    for name, playbook in OTHERS.items():
        line = {"file": name, "playbook": playbook, "time": None, "result": "missing"}
        try:
            report = json.loads((folder / name).read_bytes())
            result = report["result"] if "result" in report else "passed" if report["passed"] else "failed"
            line |= {"time": str(report["time"]), "result": f"{result}{', in part' if report.get('partial') else ''}"}
            files[name] = as_json(report)
        except FileNotFoundError:
            pass
        except (OSError, ValueError, LookupError, TypeError):
            line["result"] = "unreadable"
        lines.append(line)
    return lines, files


def path_for(folder: Path, report: Mapping[str, Any]) -> Path:
    stamp = re.sub("[-:]", "", report["time"][:19])
    return folder / FOLDER / f"{_safe(report['cluster'])}-{stamp}Z.zip"


def build(stem: str, report: Mapping[str, Any], files: Mapping[str, str], nodes: Sequence[Node]) -> bytes:
    head = {key: report[key] for key in ("cluster", "identity", "time", "benchmark", "verdict", "versions", "reports")}
    texts = {**files, "manifest.json": as_json({"version": VERSION, **head})}
    texts |= {f"{name}.json": as_json(report[name]) for name in ("waivers", "attestations")}
    for node in nodes:
        if output := node.scan.get("raw", {}).get("output"):
            texts[f"kube-bench/{_safe(node.name)}.txt"] = output
    members = {name: text.encode(errors="backslashreplace") for name, text in sorted(texts.items())}
    sums = "".join(f"{hashlib.sha256(content).hexdigest()}  {name}\n" for name, content in members.items())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {**members, "SHA256SUMS": sums.encode()}.items():
            archive.writestr(f"{stem}/{name}", content)
    return buffer.getvalue()
