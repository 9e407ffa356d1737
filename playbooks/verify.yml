---
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
  vars:
    _verify_standalone: true
