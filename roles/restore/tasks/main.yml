---
- name: Find the backup
  ansible.builtin.include_role:
    name: sprayguard.core.backup
    tasks_from: choose

- name: Read the hosts  # noqa: run-once[task]
  vars:
    ansible_ssh_timeout: "{{ restore_connect_timeout }}"
  sprayguard.core.survey:
    job: restore
  delegate_to: "{{ item }}"
  loop: "{{ _restore_surveyed }}"
  run_once: true
  no_log: true
  register: _restore_surveys

- name: Check the backup, the cluster's identity and the disks  # noqa: run-once[task]
  sprayguard.core.restore_plan:
    surveys: "{{ _restore_surveys.results }}"
  run_once: true
  register: _restore_plan
