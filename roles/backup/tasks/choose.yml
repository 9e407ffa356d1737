---
- name: Look for backups  # noqa: run-once[task]
  sprayguard.core.backup_choose:
    only_list: "{{ _backup_only_list | default(false) }}"
  run_once: true
  register: _backup_chosen
