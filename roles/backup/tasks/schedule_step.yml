---
- name: Attend to the backup timers, with the step {{ _backup_step }}
  sprayguard.core.backup_timers:
    step: "{{ _backup_step }}"
  vars:
    ansible_ssh_timeout: "{{ backup_connect_timeout }}"
