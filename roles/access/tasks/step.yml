---
- name: "{{ _job_rollout_step.title }}"
  sprayguard.core.access_step:
    step: "{{ _job_rollout_step.argument }}"
    revision: "{{ _access_step.revision | default(_access_plan.revision) }}"
  register: _access_step
