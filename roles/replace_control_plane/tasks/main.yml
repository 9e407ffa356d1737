---
- name: Read the control planes and etcd's members  # noqa: run-once[task]
  vars:
    ansible_ssh_timeout: "{{ replace_control_plane_connect_timeout }}"
  sprayguard.core.recovery_survey:
  delegate_to: "{{ item }}"
  loop: "{{ _layout_core_hosts }}"
  run_once: true
  register: _replace_control_plane_surveys

- name: Decide which hosts stay, leave and join  # noqa: run-once[task]
  sprayguard.core.recovery_plan:
    surveys: "{{ _replace_control_plane_surveys.results }}"
  run_once: true
  register: _replace_control_plane_plan
