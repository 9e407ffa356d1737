---
- name: Make the plan
  ansible.builtin.import_role:
    name: sprayguard.core.plan
    tasks_from: report

- name: Carry it out
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: apply
    _job_rollout_plan: "{{ _plan_made }}"
