---
- name: "{{ _job_rollout_step.title }}"
  sprayguard.core.renewal_step:
    step: "{{ _job_rollout_step.argument }}"
