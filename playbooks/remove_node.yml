---
# Removes the hosts named in `node`. It needs no keys.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: remove_node

- name: Run Kubespray's remove_node.yml
  ansible.builtin.import_playbook: "{{ 'remove_node' | sprayguard.core.kubespray_playbook }}"

- name: Remove what the hardening profile added
  ansible.builtin.import_playbook: plays/profile_removal.yml
  vars:
    _profile_removal_hosts: "{{ node if reset_nodes | default(true) | bool else '!all' }}"

- name: Stop approving the removed nodes' certificates
  ansible.builtin.import_playbook: plays/kubelet_certificates.yml
  vars: &removed
    sprayguard_removed_nodes: "{{ query('ansible.builtin.inventory_hostnames', node) }}"

- name: Take the removed nodes out of the scheduled backups
  ansible.builtin.import_playbook: plays/backup_schedule.yml
  vars: *removed

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('remove_node' | sprayguard.core.job).proof }}.yml"
  vars:
    <<: [*job, *removed]
