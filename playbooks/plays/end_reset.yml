---
- name: Remove temp files
  ansible.builtin.import_playbook: audit.yml
  vars:
    tmp_audit_remove: true
