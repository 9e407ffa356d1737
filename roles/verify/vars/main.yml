---
_verify_is_partial: "{{ ansible_check_mode or 'all' not in ansible_run_tags or ansible_skip_tags | length > 0 }}"
