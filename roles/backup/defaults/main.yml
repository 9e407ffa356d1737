---
backup_recipients: []
backup_dir: "{{ _layout_artifacts_dir }}/backups"
backup_keep: 7
backup_first: true
backup_connect_timeout: 15
