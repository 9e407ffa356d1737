---
# Adds workers.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: scale

- name: Prepare for the scrub
  ansible.builtin.import_playbook: plays/scrub_begin.yml

- name: Run Kubespray's scale.yml
  ansible.builtin.import_playbook: "{{ 'scale' | sprayguard.core.kubespray_playbook }}"

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('scale' | sprayguard.core.job).proof }}.yml"
  vars: *job
