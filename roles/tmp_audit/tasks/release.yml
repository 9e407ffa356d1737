---
# Tasks of their own, ahead of every scan: hosts that are reached in the same way share one interpreter.
- name: End Mitogen's interpreters on the hosts
  sprayguard.core.tmp_audit_release:
  when: _tmp_audit_is_target and inventory_hostname not in _tmp_audit_may_be_dead

- name: End Mitogen's interpreters on the delegates  # noqa: run-once[task]
  sprayguard.core.tmp_audit_release:
  loop: "{{ _tmp_audit_outsiders | difference(_tmp_audit_may_be_dead) + ['localhost'] }}"
  delegate_to: "{{ item }}"
  run_once: true
  become: false
