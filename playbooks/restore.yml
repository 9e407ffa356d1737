---
# Takes the control planes and etcd back to a backup. See docs/backup.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Check that the job can run on this cluster
  ansible.builtin.import_playbook: plays/job_guard.yml
  vars: &job
    _operator_lock_job: restore

- name: Keep clear of other operators and unfinished jobs
  ansible.builtin.import_playbook: plays/lock.yml
  vars: *job

- name: Apply the hardening profile's variables
  ansible.builtin.import_playbook: plays/profile.yml
  vars:
    sprayguard_job: restore

- name: Check the backup and the hosts
  ansible.builtin.import_playbook: plays/restore_plan.yml

- name: Install the programs that a host lacks
  ansible.builtin.import_playbook: plays/restore_install.yml

- name: Put the backup in place
  ansible.builtin.import_playbook: plays/restore.yml

- name: Store the backup's keys on the controller
  ansible.builtin.import_playbook: plays/credentials.yml
  when: not ansible_check_mode

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml
  when: not ansible_check_mode

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
  when: not ansible_check_mode
