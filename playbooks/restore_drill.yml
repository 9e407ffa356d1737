---
# Proves on the controller that a backup restores, and contacts no host. See docs/drill.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml
  vars:
    _discover_asks_hosts: false

- name: Prove the backup
  ansible.builtin.import_playbook: plays/drill.yml
