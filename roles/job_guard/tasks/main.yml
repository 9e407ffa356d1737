---
- name: Check the kind of etcd  # noqa: run-once[task]
  vars:
    _job_guard_kinds: "{{ _layout_core_hosts | map('extract', hostvars) | map(attribute='etcd_deployment_type', default='host') | unique }}"
  ansible.builtin.assert:
    that: _job_guard_kinds == ['host']
    fail_msg: >-
      {{ _operator_lock_job }}.yml needs a control plane, and etcd_deployment_type: host. This inventory has
      {{ _job_guard_kinds | join(' and ') or 'no control plane' }}. Nothing was changed.
    quiet: true
  run_once: true

- name: Check that the run includes every control plane and etcd member  # noqa: run-once[task]
  vars:
    _job_guard_left_out: "{{ _layout_core_hosts | reject('in', ansible_play_hosts) }}"
  ansible.builtin.assert:
    that: _job_guard_left_out | length == 0
    fail_msg: >-
      The run leaves out {{ _job_guard_left_out | join(', ') }}, and {{ _operator_lock_job }}.yml needs every control
      plane and etcd member. Widen --limit, or leave it out.
    quiet: true
  run_once: true
