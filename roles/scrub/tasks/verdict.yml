---
- name: Fail where the scrub is incomplete
  ansible.builtin.fail:
    msg: "{{ _scrub_problems | join(' ') }}"
  vars:
    _scrub_problems: >-
      {{ [_scrub_summary.host_problems.get(inventory_hostname)] | select + _scrub_summary.cluster_problems }}
  when: _scrub_problems | length > 0
