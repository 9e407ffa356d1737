---
- name: Take the lost hosts out of the cluster
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: replace_control_plane
    _job_rollout_plan: "{{ _replace_control_plane_plan }}"
    _job_rollout_steps: "{{ _job_rollout_plan.rollout | rejectattr('argument', 'in', _replace_control_plane_after_join) }}"
