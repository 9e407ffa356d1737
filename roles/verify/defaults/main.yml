---
# After a deploy the API servers have only just restarted. On its own, verify should answer soon.
verify_wait: "{{ 10 if _verify_standalone | default(false) else 180 }}"
verify_timeout: 10
verify_skip: []
verify_certificate_warn_days: 30
verify_certificate_fail_days: 7
