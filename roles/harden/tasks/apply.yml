---
- name: Harden the nodes
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: harden
    _job_rollout_plan: "{{ hostvars[_layout_control_planes[0]]._harden_plan }}"
