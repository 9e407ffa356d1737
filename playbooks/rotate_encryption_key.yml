---
# Replaces the key that encrypts Secrets in etcd. A second run finishes an interrupted one. See docs/rotation.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Check that the job can run on this cluster
  ansible.builtin.import_playbook: plays/job_guard.yml
  vars: &job
    _operator_lock_job: rotate_encryption_key

- name: Keep clear of other operators and unfinished jobs
  ansible.builtin.import_playbook: plays/lock.yml
  vars: *job

- name: Apply the hardening profile's variables
  ansible.builtin.import_playbook: plays/profile.yml
  vars:
    sprayguard_job: rotate_encryption_key

- name: Rotate the encryption key
  ansible.builtin.import_playbook: plays/rotation.yml

- name: Store the new key on the controller
  ansible.builtin.import_playbook: plays/credentials.yml
  when: not ansible_check_mode

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
  when: not ansible_check_mode
