---
# Replaces the key that encrypts Secrets in etcd. A second run finishes an interrupted one. See docs/rotation.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: rotate_encryption_key

- name: Rotate the encryption key
  ansible.builtin.import_playbook: plays/rotation.yml

- name: Store the new key on the controller
  ansible.builtin.import_playbook: plays/credentials.yml
  vars:
    _key_guard_has_rotated: true
  when: not ansible_check_mode

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('rotate_encryption_key' | sprayguard.core.job).proof }}.yml"
  vars: *job
