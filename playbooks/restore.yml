---
# Takes the control planes and etcd back to a backup. See docs/backup.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: restore

- name: Check the backup and the hosts
  ansible.builtin.import_playbook: plays/restore_plan.yml

- name: Install the programs that a host lacks
  ansible.builtin.import_playbook: plays/restore_install.yml

- name: Build the cluster on new machines
  ansible.builtin.import_playbook: plays/restore_rebuild.yml
  vars: *job
  when: _restore_plan.is_rebuild and not ansible_check_mode

- name: Put the backup in place
  ansible.builtin.import_playbook: plays/restore.yml

- name: Store the backup's keys on the controller
  ansible.builtin.import_playbook: plays/credentials.yml
  when: not ansible_check_mode

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml
  when: not ansible_check_mode

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('restore' | sprayguard.core.job).proof }}.yml"
  vars: *job
