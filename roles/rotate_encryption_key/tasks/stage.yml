---
- name: Empty the name that this stage takes away
  when: _rotate_encryption_key_plan.stages[_rotate_encryption_key_stage].retires | length > 0
  block:
    - name: Rewrite every encrypted resource, to {{ _rotate_encryption_key_title }}
      sprayguard.core.rotation_step:
        step: rewrite
      delegate_to: "{{ _layout_control_planes[0] }}"

    - name: Prove from etcd that it is safe to {{ _rotate_encryption_key_title }}
      sprayguard.core.rotation_step:
        step: prove
        stage: "{{ _rotate_encryption_key_stage }}"
      delegate_to: "{{ _layout_etcd_hosts[0] }}"

- name: Restart each API server to {{ _rotate_encryption_key_title }}
  sprayguard.core.rotation_step:
    step: restart
    stage: "{{ _rotate_encryption_key_stage }}"
  delegate_to: "{{ item }}"
  loop: "{{ _layout_control_planes }}"
  loop_control:
    break_when: _rotate_encryption_key_restart is failed or _rotate_encryption_key_restart is unreachable
  register: _rotate_encryption_key_restart
