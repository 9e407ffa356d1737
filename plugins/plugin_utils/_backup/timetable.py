"""What each host is told of `backup_schedule`."""

from __future__ import annotations

from collections.abc import Mapping

from ansible_collections.sprayguard.core.plugins.module_utils._backup.remote import DESTINATION
from ansible_collections.sprayguard.core.plugins.module_utils._backup.retention import Policy
from ansible_collections.sprayguard.core.plugins.module_utils._backup.schedule.settings import Order, Settings
from ansible_collections.sprayguard.core.plugins.module_utils._etcd import kinds
from ansible_collections.sprayguard.core.plugins.module_utils._layout import NodeLayout
from ansible_collections.sprayguard.core.plugins.module_utils._pki.fingerprint import fingerprint
from ansible_collections.sprayguard.core.plugins.plugin_utils._ansible.templates import Scope
from ansible_collections.sprayguard.core.plugins.plugin_utils._backup import age, destination, parts
from ansible_collections.sprayguard.core.plugins.plugin_utils._cluster.cluster import Cluster
from ansible_collections.sprayguard.core.plugins.plugin_utils._jobs.registry import RECORDS
from ansible_collections.sprayguard.core.plugins.plugin_utils._verdict import RefusalError

KEEP = ("backup_keep", "backup_keep_daily", "backup_keep_weekly")


def policy(variables: Scope) -> Policy:
    for name in KEEP:
        if not str(variables[name]).strip().isdecimal():
            raise RefusalError(f"{name} must be a number of backups, 0 or more. Correct it.")
    return Policy(*(int(variables[name]) for name in KEEP))


def order(cluster: Cluster, variables: Scope) -> Order | None:
    """`variables` are the first control plane's. None with no schedule."""
    calendar = variables["backup_schedule"]
    if not calendar:
        return None
    if not isinstance(calendar, str) or not calendar.strip().isprintable():
        raise RefusalError("backup_schedule must be one line of text, such as daily. In YAML, put a time in quotes.")
    if not age.recipients(variables["backup_recipients"]):
        raise RefusalError(
            "backup_schedule is set, and backup_recipients is empty. Make a key with `age-keygen -o FILE`, keep that "
            "file away from the cluster, and put its public key in backup_recipients."
        )
    remote = destination.environment(variables).get(DESTINATION)
    return Order(
        cluster_name=cluster.name,
        calendar=calendar.strip(),
        recipients=age.public_keys(variables["backup_recipients"]),
        hosts=cluster.core,
        keep=list(policy(variables)),
        jobs={name: job.name for name, (job, __) in RECORDS.items()},
        destination=fingerprint(remote) if remote else "",
    )


def settings(common: Order, layout: NodeLayout, own: Scope, rclone: Mapping[str, str]) -> Settings:
    """`own` has that host's variables. Only a control plane is given the way to the remote."""
    for name, path in (
        ("backup_node_dir", layout.backup_node_dir),
        ("backup_metrics_dir", own["backup_metrics_dir"] or "/"),
    ):
        if not (str(path).startswith("/") and str(path).isprintable()):
            raise RefusalError(f"{name} must be an absolute path on {layout.host}. Correct it.")
    more = {name: str(value) for name, value in own["backup_remote_environment"].items() if value}
    return Settings(
        order=common,
        layout=layout,
        metrics_dir=str(own["backup_metrics_dir"] or ""),
        roots=parts.roots(layout),
        skipped=parts.skipped(layout),
        entry=parts.settings(layout),
        certificates=kinds.certificate_files(layout),
        environment={**more, **rclone} if rclone and layout.is_control_plane else {},
    )


def programs(given: Settings) -> list[str]:
    """The releases that a host needs. Kubespray installs etcd's tools only beside a member."""
    return ["age", *(["rclone"] if given.remote else []), *([] if given.layout.is_etcd else ["etcd"])]
