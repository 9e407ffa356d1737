---
# Replaces the key that signs service account tokens. A second run finishes an interrupted one. See docs/ca.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: rotate_service_account_key

- name: Replace the token key
  ansible.builtin.import_playbook: plays/token_key_rotation.yml

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('rotate_service_account_key' | sprayguard.core.job).proof }}.yml"
  vars:
    <<: *job
    _job_has_changed: "{{ _rotate_ca_plan.is_needed }}"
