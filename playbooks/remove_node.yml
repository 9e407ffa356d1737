---
# Removes the hosts named in `node`. It needs no keys.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Keep clear of other operators and unfinished jobs
  ansible.builtin.import_playbook: plays/lock.yml
  vars:
    _operator_lock_job: remove_node

- name: Apply the hardening profile's variables
  ansible.builtin.import_playbook: plays/profile.yml
  vars:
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

- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: plays/sweep.yml
  vars: *removed

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
  vars: *removed
