---
- name: Compare the hosts with the inventory
  ansible.builtin.import_playbook: compare.yml

- name: Show the plan
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  tasks:
    - name: Show the plan
      ansible.builtin.import_role:
        name: sprayguard.core.plan
        tasks_from: report
