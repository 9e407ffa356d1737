---
# Replaces the cluster's CAs, and every private key under them. A second run finishes an interrupted one. See docs/ca.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: rotate_ca

- name: Replace the CAs
  ansible.builtin.import_playbook: plays/ca_rotation.yml

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('rotate_ca' | sprayguard.core.job).proof }}.yml"
  vars:
    <<: *job
    _job_has_changed: "{{ _rotate_ca_plan.is_needed }}"
