---
# Reports stray credentials and changes nothing on any host. See docs/audit.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Audit
  ansible.builtin.import_playbook: plays/audit.yml
  vars:
    _tmp_audit_report_only: true
