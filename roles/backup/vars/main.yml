---
_backup_answers: "{{ _backup_surveys.results | rejectattr('survey.fault') }}"
_backup_answering: "{{ _backup_answers | map(attribute='item') }}"
_backup_with_events: "{{ _backup_answers | selectattr('survey.settings.etcd_events_cluster_enabled') | map(attribute='item') }}"
_backup_lacking: >-
  {{ ansible_play_hosts | map('extract', hostvars, '_backup_timers') | selectattr('lacking', 'defined')
     | map(attribute='lacking') | flatten | unique }}
# Of the makers' own releases for Linux
_backup_checksums:
  age:
    amd64: sha256:bdc69c09cbdd6cf8b1f333d372a1f58247b3a33146406333e30c0f26e8f51377
    arm64: sha256:c6878a324421b69e3e20b00ba17c04bc5c6dab0030cfe55bf8f68fa8d9e9093a
  rclone:
    amd64: sha256:70278c22b98c7d02aed01828b70053904dbce4c8a1a15d7781d836c6fdb036ea
    arm64: sha256:ed2a638b4cb15abe4f01d6d9c015f3a1cb41aa7a17c96db2725542c61f353b8e
