---
- name: Take the steps {{ _restore_steps | join(', ') }}
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: restore
    _job_rollout_plan: "{{ _restore_plan }}"
    _job_rollout_steps: "{{ _restore_plan.rollout | selectattr('argument', 'in', _restore_steps) }}"
