---
- name: "{{ _job_rollout_step.title }}"
  sprayguard.core.restore_step:
    step: "{{ _job_rollout_step.argument }}"
