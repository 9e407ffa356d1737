---
- name: Ask each host what would fail a deploy
  vars:
    ansible_ssh_timeout: "{{ discover_timeout | default(15) }}"
  sprayguard.core.host_survey:
  when: inventory_hostname in groups.k8s_cluster | default([]) + _layout_core_hosts
  register: _host_checks_read

- name: Refuse hosts on which a deploy would fail  # noqa: run-once[task]
  sprayguard.core.host_checks:
    hosts: "{{ ansible_play_hosts | map('extract', hostvars, ['_host_checks_read', 'host']) | select('defined') }}"
    free_gb: "{{ host_checks_free_gb }}"
    skip: "{{ host_checks_skip }}"
  run_once: true
