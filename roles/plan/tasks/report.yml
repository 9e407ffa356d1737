---
- name: Show the plan  # noqa: run-once[task]
  sprayguard.core.plan_report:
  run_once: true
  register: _plan_made
