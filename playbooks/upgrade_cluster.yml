---
# Upgrades a cluster, node by node.
- name: Preflight
  ansible.builtin.import_playbook: preflight.yml
  vars:
    _operator_lock_job: upgrade_cluster

- name: Take a snapshot
  ansible.builtin.import_playbook: plays/backup.yml
  vars:
    _backup_reason: upgrade

- name: Prepare for the scrub
  ansible.builtin.import_playbook: plays/scrub_begin.yml

- name: Spare etcd a needless restart
  ansible.builtin.import_playbook: plays/steady_etcd.yml

- name: Run Kubespray's upgrade_cluster.yml
  ansible.builtin.import_playbook: "{{ 'upgrade_cluster' | sprayguard.core.kubespray_playbook }}"

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml

- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: plays/sweep.yml

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
