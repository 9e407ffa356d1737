"""Options of ansible-playbook with which the guards would not run."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any


def refusals(options: Mapping[str, Any]) -> Iterator[str]:
    if options.get("start_at_task"):
        yield (
            "--start-at-task would skip the guards, and Kubespray would run without the cluster's keys and profile. "
            "Run the whole playbook again, or narrow it with --tags or --limit."
        )
    for tag in sorted({"always", "tagged"}.intersection(options.get("skip_tags") or ())):
        yield f"--skip-tags {tag} would skip the guards. Name only the tags of the steps that you want to leave out."
