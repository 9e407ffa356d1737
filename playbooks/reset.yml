---
# Takes Kubernetes off the hosts. It needs no keys.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: reset

- name: Run Kubespray's reset.yml
  ansible.builtin.import_playbook: "{{ 'reset' | sprayguard.core.kubespray_playbook }}"

- name: Remove what the hardening profile added
  ansible.builtin.import_playbook: plays/profile_removal.yml

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('reset' | sprayguard.core.job).proof }}.yml"
  vars: *job
