---
# Replaces the lost control planes and etcd members named in `node`. See docs/replace.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: replace_control_plane

- name: Replace what is lost
  ansible.builtin.import_playbook: plays/recovery.yml
  vars: *job

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('replace_control_plane' | sprayguard.core.job).proof }}.yml"
  vars: *job
