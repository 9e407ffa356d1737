---
- name: Read the keys of every control plane  # noqa: run-once[task]
  vars:
    ansible_ssh_timeout: "{{ key_guard_connect_timeout }}"
  sprayguard.core.read_keys:
  delegate_to: "{{ item }}"
  loop: "{{ _layout_core_hosts }}"
  run_once: true
  no_log: true
  register: key_guard_found

- name: Check the live keys and resolve each secret once  # noqa: run-once[task]
  sprayguard.core.resolve_keys:
    nodes: "{{ key_guard_found.results | map(attribute='node') }}"
  run_once: true
  register: key_guard_resolved
