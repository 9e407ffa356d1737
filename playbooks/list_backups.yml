---
# Lists the backups in backup_dir and at backup_remote, and contacts no host. See docs/backup.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml
  vars:
    _discover_asks_hosts: false

- name: List the backups
  ansible.builtin.import_playbook: plays/backup_list.yml
