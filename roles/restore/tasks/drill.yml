---
- name: Find the backup
  ansible.builtin.include_role:
    name: sprayguard.core.backup
    tasks_from: choose

- name: Start etcd and an API server from the backup, and read every object  # noqa: run-once[task]
  sprayguard.core.restore_drill:
  run_once: true
