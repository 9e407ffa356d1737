---
- name: Check that the run includes every host that the job needs  # noqa: run-once[task]
  sprayguard.core.job_guard:
  run_once: true
