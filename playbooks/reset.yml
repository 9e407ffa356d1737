---
# Takes Kubernetes off the hosts. It needs no keys.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Keep clear of other operators and unfinished jobs
  ansible.builtin.import_playbook: plays/lock.yml
  vars:
    _operator_lock_job: reset

- name: Run Kubespray's reset.yml
  ansible.builtin.import_playbook: "{{ 'reset' | sprayguard.core.kubespray_playbook }}"

- name: Remove what the hardening profile added
  ansible.builtin.import_playbook: plays/profile_removal.yml

- name: Remove temp files
  ansible.builtin.import_playbook: plays/audit.yml
  vars:
    tmp_audit_remove: true
