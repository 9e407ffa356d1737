---
_verify_is_partial: "{{ ansible_check_mode or 'all' not in ansible_run_tags or ansible_skip_tags | length > 0 }}"
_verify_backups:
  is_strict: "{{ _verify_standalone | default(false) }}"
  warn_days: "{{ verify_backup_warn_days }}"
  drill_warn_days: "{{ verify_drill_warn_days }}"
