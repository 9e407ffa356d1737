"""Turns the results of a scrub's modules into a few lines and a verdict."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any

Result = Mapping[str, Any]


def _cause(result: Result) -> str:
    text = result.get("problem") or f"{result.get('msg', 'no answer')} {result.get('module_stderr', '')}"
    return " ".join(str(text).split())[:600]


def _api_lines(swept: Sequence[Result]) -> list[str]:
    revoked = {key: proof for result in swept for key, proof in result["revoke"].items()}
    lines = [f"Revoked {key}: {proof}" for key, proof in sorted(revoked.items())]
    if any(result["certs_deleted"] for result in swept):
        lines.append("Deleted the Secret kubeadm-certs")
    if kept := swept[-1]["kept"]:
        lines.append(f"Kept, as they are yours or another tool's: {', '.join(kept)}")
    if unproven := swept[-1]["unproven"]:
        lines.append(
            f"Kept for lack of proof that Kubespray made them: {', '.join(unproven)}. Each expires within a day. "
            f"If they are not yours, run cleanup.yml with -e scrub_token_ids={','.join(unproven)}"
        )
    return lines


def summarise(
    nodes: Mapping[str, Result], outside: Sequence[Result], sweeps: Sequence[Result], may_be_dead: Collection[str]
) -> dict[str, Any]:
    lines, host_problems, cluster_problems = [], {}, []
    for host, result in nodes.items():
        if "evidence" not in result:
            lines.append(f"{host} was not scrubbed: {_cause(result)}")
            if not (result.get("unreachable") and host in may_be_dead):
                host_problems[host] = lines[-1]
        elif result["removed"] or result["tightened"]:
            lines.append(
                f"{host}: join files removed: {len(result['removed'])}, made private: {len(result['tightened'])}"
            )

    # A control plane that could not be read is not asked to sweep, and is a skipped item here.
    before = {**nodes, **{result["item"]: result for result in outside}}
    swept = [result for result in sweeps if result.get("state") == "swept"]
    silent = [
        f"{result['item']}: {_cause(before.get(result['item'], result) if result.get('skipped') else result)}"
        for result in sweeps
        if result.get("state") not in ("swept", "absent")
    ]
    if swept:
        lines += _api_lines(swept) + [f"Not used: {cause}" for cause in silent]
    elif silent:
        cluster_problems.append(
            "Join tokens and kubeadm-certs may still be live, as no control plane could use the API "
            f"({'; '.join(silent)}). The nodes keep the tokens' ids. Run cleanup.yml when the API is back."
        )
    else:
        lines.append("No control plane has an admin.conf, so there is no API to sweep")
    lines = lines + cluster_problems or ["Nothing was left to scrub"]
    return {"lines": lines, "host_problems": host_problems, "cluster_problems": cluster_problems}
