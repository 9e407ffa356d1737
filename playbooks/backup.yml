---
# Writes etcd's snapshot and the cluster's keys to one encrypted file on the controller. See docs/backup.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Keep clear of other operators and unfinished jobs
  ansible.builtin.import_playbook: plays/lock.yml
  vars:
    _operator_lock_job: backup

- name: Back up the cluster
  ansible.builtin.import_playbook: plays/backup.yml
