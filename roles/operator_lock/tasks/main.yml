---
- name: Take the operator lock  # noqa: run-once[task]
  vars:
    ansible_ssh_timeout: "{{ operator_lock_connect_timeout }}"
  sprayguard.core.operator_lock:
    job: "{{ sprayguard_job | default('preflight') }}"
    abandon: "{{ operator_lock_abandon }}"
  delegate_to: "{{ item }}"
  loop: "{{ _layout_core_hosts }}"
  loop_control:
    break_when: operator_lock_taken is failed
  run_once: true
  register: operator_lock_taken
