---
- name: "{{ _job_rollout_step.title }}"
  sprayguard.core.trust_step:
    step: "{{ _job_rollout_step.argument.step }}"
    level: "{{ _job_rollout_step.argument.level }}"
    purpose: "{{ _job_rollout_step.argument.purpose | default(omit) }}"
