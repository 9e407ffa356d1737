---
# Removes the credentials that a failed or interrupted run left behind. See docs/scrub.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Revoke and scrub
  ansible.builtin.import_playbook: plays/scrub.yml
  vars:
    _scrub_judge_later: true  # so that the temp files go even with the API down

- name: Remove temp files
  ansible.builtin.import_playbook: plays/audit.yml
  vars:
    tmp_audit_remove: true

- name: Judge the scrub
  hosts: k8s_cluster:etcd
  gather_facts: false
  tags: always
  tasks:
    - name: Judge the scrub
      ansible.builtin.import_role:
        name: sprayguard.core.scrub
        tasks_from: verdict
