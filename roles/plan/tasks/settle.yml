---
# The job has gathered what the templates need.
- name: Compare each host with the inventory, and note what it was given
  sprayguard.core.plan_survey:
    settle: true
  no_log: true
  register: _plan_host

- name: Check that no setting is left unapplied  # noqa: run-once[task]
  sprayguard.core.plan_report:
    settle: true
  run_once: true
