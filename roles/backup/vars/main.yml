---
_backup_answers: "{{ _backup_surveys.results | rejectattr('survey.fault') }}"
_backup_answering: "{{ _backup_answers | map(attribute='item') }}"
_backup_with_events: "{{ _backup_answers | selectattr('survey.settings.etcd_events_cluster_enabled') | map(attribute='item') }}"
