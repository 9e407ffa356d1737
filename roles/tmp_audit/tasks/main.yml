---
- name: End the interpreters that may hold the Python client's files
  ansible.builtin.import_tasks: release.yml
  when: _tmp_audit_removing

# Control planes and delegates come first: what the control planes keep proves that a key elsewhere is only a copy.
- name: Scan the control planes
  sprayguard.core.tmp_audit_scan:
    remove: "{{ _tmp_audit_removing }}"
  register: _tmp_audit_first
  when: "'kube_control_plane' in group_names"

- name: Scan the delegates outside this play  # noqa: run-once[task]
  sprayguard.core.tmp_audit_scan:
    remove: "{{ _tmp_audit_removing }}"
  register: _tmp_audit_delegated
  loop: "{{ _tmp_audit_outsiders }}"
  delegate_to: "{{ item }}"
  run_once: true

- name: Scan the other hosts
  sprayguard.core.tmp_audit_scan:
    remove: "{{ _tmp_audit_removing }}"
  register: _tmp_audit_second
  when: _tmp_audit_is_target and 'kube_control_plane' not in group_names

- name: Scan the controller  # noqa: run-once[task]
  sprayguard.core.tmp_audit_scan:
    remove: "{{ _tmp_audit_removing }}"
    controller: true
  register: _tmp_audit_controller
  delegate_to: localhost
  run_once: true
  vars:
    ansible_connection: local
    ansible_become: false

- name: Report the findings  # noqa: run-once[task]
  sprayguard.core.tmp_audit_report:
    fail_on: "{{ tmp_audit_fail_on }}"
  run_once: true
