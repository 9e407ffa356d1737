---
- name: "{{ _job_rollout_step.title }}"
  sprayguard.core.recovery_step:
    step: "{{ _job_rollout_step.argument }}"
