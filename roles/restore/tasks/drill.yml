---
- name: Start etcd and an API server from the backup, and read every object  # noqa: run-once[task]
  sprayguard.core.restore_drill:
  run_once: true
