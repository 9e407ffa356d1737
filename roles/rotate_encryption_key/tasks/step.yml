---
- name: "{{ _job_rollout_step.title }}"
  sprayguard.core.rotation_step:
    step: "{{ _job_rollout_step.argument[0] }}"
    stage: "{{ _job_rollout_step.argument[1] }}"
