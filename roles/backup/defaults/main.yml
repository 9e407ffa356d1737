---
backup_recipients: []
backup_dir: "{{ _layout_artifacts_dir }}/backups"
backup_keep: 7
backup_first: true
backup_connect_timeout: 15

backup_schedule: ""
backup_keep_daily: 7
backup_keep_weekly: 4
backup_metrics_dir: /var/lib/prometheus/node-exporter
backup_remote: ""
backup_remote_config: ""
backup_remote_environment: "{{ proxy_env }}"
backup_age_url: "{{ github_url }}/FiloSottile/age/releases/download/v1.3.1/age-v1.3.1-linux-{{ image_arch }}.tar.gz"
backup_age_checksum: "{{ _backup_checksums.age[image_arch] | default('') }}"
backup_rclone_url: "{{ github_url }}/rclone/rclone/releases/download/v1.73.3/rclone-v1.73.3-linux-{{ image_arch }}.zip"
backup_rclone_checksum: "{{ _backup_checksums.rclone[image_arch] | default('') }}"
