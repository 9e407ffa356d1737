---
- name: Gather what the templates need
  ansible.builtin.include_role:
    name: sprayguard.core.rendered
    tasks_from: facts

- name: Compare each host with the inventory
  sprayguard.core.plan_survey:
  no_log: true
  register: _plan_host
