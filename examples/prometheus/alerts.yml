---
# Alerts for the metrics that the nodes write under backup_schedule. See docs/schedule.md.
groups:
  - name: sprayguard
    rules:
      - alert: SprayguardBackupLate
        expr: >-
          time() - (
            max by (cluster_name) (sprayguard_backup_next_timestamp_seconds)
            or min by (cluster_name) (sprayguard_backup_schedule_timestamp_seconds)
          ) > 3600
        labels: {severity: critical}
        annotations:
          summary: A backup of {{ $labels.cluster_name }} is over an hour late. verify.yml says why.

      - alert: SprayguardBackupNotUploaded
        expr: sprayguard_backup_waiting > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Backups wait on {{ $labels.instance }} for backup_remote. verify.yml says why.

      - alert: SprayguardBackupIncomplete
        expr: >-
          sprayguard_backup_problems > 0 and on (cluster_name, instance)
          topk by (cluster_name) (1, sprayguard_backup_last_good_timestamp_seconds)
        labels: {severity: warning}
        annotations:
          summary: The newest backup of {{ $labels.cluster_name }} is incomplete. verify.yml says what it lacks.

      - alert: SprayguardDrillLate
        expr: >-
          time() - (
            max by (cluster_name) (sprayguard_drill_last_passed_timestamp_seconds)
            or min by (cluster_name) (sprayguard_backup_schedule_timestamp_seconds)
          ) > 35 * 86400
        labels: {severity: warning}
        annotations:
          summary: No backup of {{ $labels.cluster_name }} was proven in 35 days. Run restore_drill.yml.

      - alert: SprayguardCertificateExpires
        expr: sprayguard_certificate_expiry_timestamp_seconds{path!~".*/kubelet-.*-current.pem"} - time() < 30 * 86400
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.path }} on {{ $labels.instance }} ends within 30 days. Run renew_certificates.yml."

      - alert: SprayguardCaExpires
        expr: sprayguard_certificate_expiry_timestamp_seconds{path=~".*/(front-proxy-)?ca[.](crt|pem)"} - time() < 180 * 86400
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.path }} on {{ $labels.instance }} ends within 180 days. Run rotate_ca.yml."

      - alert: SprayguardJobUnfinished
        expr: max by (cluster_name, playbook) (sprayguard_job_unfinished) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.playbook }}.yml is unfinished on {{ $labels.cluster_name }}, and backups wait. Run it again."

      - alert: SprayguardMetricsStale
        expr: time() - sprayguard_metrics_timestamp_seconds > 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has stopped reporting. See journalctl -u sprayguard-backup-upkeep there."

      - alert: SprayguardMetricsMissing
        expr: absent(sprayguard_metrics_timestamp_seconds)
        for: 1h
        labels: {severity: critical}
        annotations:
          summary: No node reports on its backups. Check backup_schedule and backup_metrics_dir.
