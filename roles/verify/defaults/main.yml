---
# After a deploy the API servers have only just restarted. On its own, verify should answer soon.
verify_wait: "{{ 10 if _verify_standalone | default(false) else 180 }}"
verify_timeout: 10
# A kubelet whose API server has just restarted may take a minute to notice a new pod.
verify_network_timeout: "{{ 60 if _verify_standalone | default(false) else 180 }}"
verify_skip: []
verify_ca_warn_days: 180
verify_certificate_warn_days: 30
verify_certificate_fail_days: 7
verify_backup_warn_days: 7
verify_drill_warn_days: 35
