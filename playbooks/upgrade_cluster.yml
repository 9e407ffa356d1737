---
# Upgrades a cluster, node by node.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: upgrade_cluster

- name: Check that the upgrade can succeed
  ansible.builtin.import_playbook: plays/upgrade_begin.yml

- name: Prepare for the scrub
  ansible.builtin.import_playbook: plays/scrub_begin.yml

- name: Spare etcd a needless restart
  ansible.builtin.import_playbook: plays/steady_etcd.yml

- name: Run Kubespray's upgrade_cluster.yml
  ansible.builtin.import_playbook: "{{ 'upgrade_cluster' | sprayguard.core.kubespray_playbook }}"

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml

- name: Schedule the backups
  ansible.builtin.import_playbook: plays/backup_schedule.yml

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('upgrade_cluster' | sprayguard.core.job).proof }}.yml"
  vars: *job
