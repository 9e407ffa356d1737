---
- name: Bring the others in line with the new hosts
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: replace_control_plane
    _job_rollout_plan: "{{ _replace_control_plane_plan | combine({'needs_snapshot': false}) }}"
    _job_rollout_steps: "{{ _job_rollout_plan.rollout | selectattr('argument', 'in', _replace_control_plane_after_join) }}"
