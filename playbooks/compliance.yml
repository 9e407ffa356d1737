---
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Check the cluster against the CIS benchmark
  ansible.builtin.import_playbook: plays/compliance.yml
