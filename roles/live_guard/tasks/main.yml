---
- name: Read what the cluster was built with
  vars:
    ansible_ssh_timeout: "{{ live_guard_connect_timeout }}"
  sprayguard.core.survey:
    job: live_guard
  delegate_to: "{{ item }}"
  loop: "{{ _discover_cluster.visits[inventory_hostname] | intersect(_layout_core_hosts) }}"
  no_log: true
  register: _live_guard_read

- name: Refuse what would destroy it  # noqa: run-once[task]
  sprayguard.core.live_guard:
    answers: "{{ ansible_play_hosts | map('extract', hostvars, ['_live_guard_read', 'results']) | select('defined') | flatten }}"
    allow: "{{ live_guard_allow }}"
  run_once: true
