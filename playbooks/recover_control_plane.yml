---
# Replaces the hosts in broken_etcd and broken_kube_control_plane.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: recover_control_plane

- name: Check that etcd can be recovered
  ansible.builtin.import_playbook: plays/recovery.yml

- name: Prepare for the scrub
  ansible.builtin.import_playbook: plays/scrub_begin.yml

- name: Run Kubespray's recover_control_plane.yml
  ansible.builtin.import_playbook: "{{ 'recover_control_plane' | sprayguard.core.kubespray_playbook }}"

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml

- name: Schedule the backups
  ansible.builtin.import_playbook: plays/backup_schedule.yml

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('recover_control_plane' | sprayguard.core.job).proof }}.yml"
  vars: *job
