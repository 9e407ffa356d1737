---
# Adds workers.
- name: Preflight
  ansible.builtin.import_playbook: preflight.yml
  vars:
    _operator_lock_job: scale

- name: Prepare for the scrub
  ansible.builtin.import_playbook: plays/scrub_begin.yml

- name: Run Kubespray's scale.yml
  ansible.builtin.import_playbook: "{{ 'scale' | sprayguard.core.kubespray_playbook }}"

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml

- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: plays/sweep.yml

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
