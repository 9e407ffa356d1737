---
# Writes etcd's snapshot and the cluster's keys to one encrypted file on the controller. See docs/backup.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars:
    sprayguard_job: backup

- name: Back up the cluster
  ansible.builtin.import_playbook: plays/backup.yml

- name: Schedule the backups
  ansible.builtin.import_playbook: plays/backup_schedule.yml
