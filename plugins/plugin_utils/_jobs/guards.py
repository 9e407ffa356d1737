"""The refusals that any job can have, as its entry in the registry says."""

from __future__ import annotations

from collections.abc import Callable, Collection

from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import RECORDS, Job
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError


def require_hosts(job: Job, cluster: Cluster, in_run: Collection[str]) -> None:
    if not job.needs:
        return
    if not cluster.control_planes:
        raise RefusalError(f"{job.name}.yml needs a control plane, and this inventory has none. Nothing was changed.")
    if left_out := [host for host in getattr(cluster, job.needs) if host not in in_run]:
        raise RefusalError(
            f"The run leaves out {', '.join(left_out)}, and {job.name}.yml {job.why}. Widen --limit, or leave it out."
        )


def refuse_unfinished(host: str, job: Job, found: Collection[str], command: Callable[[str], str]) -> None:
    """`found` are the names of the records on that host."""
    for name, (owner, record) in RECORDS.items():
        if name in found and not job.may_run_beside(owner):
            anyway = "To reset all the same, pass -e operator_lock_abandon=true. " if job.name == "reset" else ""
            finish = command(owner.name) + record.arguments
            raise RefusalError(f"{record.title} is unfinished on {host}. {anyway}Finish it with: {finish}")
