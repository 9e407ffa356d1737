"""Settings that hold for the whole cluster, though only some of its hosts have them.

A step that runs once reads the first host of the run. That may be a bastion or an etcd member, and neither gets
group_vars/k8s_cluster. So the first control plane's values are handed to the hosts that would answer otherwise.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

_ROTATION = ("until", "rollback", "give_up", "keep_pods", "timeout")
# One value for the run. The first control plane's wins.
CLUSTER_WIDE = (
    *("backup_recipients", "backup_dir", "backup_keep", "backup_first", "backup_connect_timeout"),
    *("backup_schedule", "backup_keep_daily", "backup_keep_weekly", "replace_control_plane_connect_timeout"),
    *("restore_from", "restore_identity", "restore_confirm", "restore_connect_timeout"),
    *("restore_drill_bin_dir", "restore_drill_apiserver_url", "restore_drill_apiserver_checksum"),
    *("renew_certificates_force", "renew_certificates_within_days", "renew_certificates_ca_warn_days"),
    *("access_users", "access_lifetime", "access_reissue", "access_server", "access_timeout"),
    *(
        f"hardening_cluster_{name}"
        for name in ("deny_traffic", "unmount_tokens", "private_proxy_files", "skip_namespaces")
    ),
    *("plan_fail_on_change", "apply_plan", "live_guard_allow", "live_guard_connect_timeout"),
    *(
        "reboot_only_needed",
        "reboot_drain",
        "reboot_allow_outage",
        "upgrade_guard_skip",
        "upgrade_guard_free_gb",
        "upgrade_guard_timeout",
    ),
    *("host_checks_skip", "host_checks_free_gb"),
    *("compliance_attestations", "compliance_fail_on"),
    *("verify_wait", "verify_skip", "verify_network_timeout"),
    *("verify_certificate_warn_days", "verify_certificate_fail_days", "verify_ca_warn_days"),
    *("verify_backup_warn_days", "verify_drill_warn_days"),
    *(f"rotate_ca_{name}" for name in ("only", *_ROTATION)),
    *(f"rotate_service_account_key_{name}" for name in ("restart_pods", *_ROTATION)),
    *("tmp_audit_delegates", "tmp_audit_kubespray_delegates", "tmp_audit_fail_on"),
    *("operator_lock_abandon", "operator_lock_connect_timeout", "known_faults_accept", "key_guard_store_keys"),
    *("hardening_profile_connect_timeout", "key_guard_connect_timeout", "recovery_guard_connect_timeout"),
    *("scrub_token_ids", "scrub_timeout", "rotate_encryption_key_timeout", "kubelet_certificates_timeout"),
)
# A host may have its own. One outside k8s_cluster that has none gets the first control plane's.
INHERITED = (
    *("compliance_kube_bench_url", "compliance_kube_bench_checksum", "compliance_kube_bench_binary"),
    *("compliance_timeout", "restore_timeout", "renew_certificates_timeout", "verify_timeout"),
    *("hardening_nodes_etcd_timeout", "backup_spool_dir", "backup_node_dir", "backup_metrics_dir"),
    *("backup_age_url", "backup_age_checksum", "backup_rclone_url", "backup_rclone_checksum"),
    *("replace_control_plane_timeout", "hardening_os", "hardening_os_timeout", "apply_timeout", "reboot_timeout"),
)
# These change a host, so one that is no part of the cluster, such as a bastion, must ask for them itself.
_NOT_FOR_OUTSIDERS = ("hardening_os",)


def lacking(plane: Mapping[str, Any], host: Mapping[str, Any]) -> Iterator[str]:
    """The names that `host` must be given. Both arguments are inventory variables, not yet rendered."""
    yield from (name for name in CLUSTER_WIDE if name in plane and (name not in host or host[name] != plane[name]))
    if "k8s_cluster" not in host["group_names"]:
        withheld = () if "etcd" in host["group_names"] else _NOT_FOR_OUTSIDERS
        yield from (name for name in INHERITED if name in plane and name not in host and name not in withheld)
