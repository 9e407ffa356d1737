---
- name: Refuse to delete etcd data that cannot be restored  # noqa: run-once[task]
  vars:
    ansible_ssh_timeout: "{{ recovery_guard_connect_timeout }}"
  sprayguard.core.check_recovery:
  delegate_to: "{{ groups.etcd | default([]) | first | default(inventory_hostname) }}"
  run_once: true
  when:
    - groups.broken_etcd | default([]) | length > 0
    - groups.etcd | default([]) | length > 0
