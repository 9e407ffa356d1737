---
# Replaces the hosts in broken_etcd and broken_kube_control_plane, also if etcd has lost its quorum. See docs/replace.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: recover_control_plane

- name: Replace what is lost
  ansible.builtin.import_playbook: plays/recovery.yml
  vars: *job

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('recover_control_plane' | sprayguard.core.job).proof }}.yml"
  vars: *job
