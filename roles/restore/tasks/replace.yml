---
- name: Make a key for the way to the hosts  # noqa: run-once[task]
  ansible.builtin.set_fact:
    _restore_spool_secret: "{{ lookup('ansible.builtin.password', '/dev/null length=48 chars=ascii_letters,digits') }}"
  run_once: true
  no_log: true

- name: Replace the data and the configuration
  when: not _restore_plan.is_placed
  block:
    - name: Make etcd's new data beside the old
      sprayguard.core.restore_step:
        step: prepare
      when: _layout_is_etcd
      throttle: 1  # the controller holds one copy at a time

    - name: Stop etcd and the control plane
      sprayguard.core.restore_step:
        step: stop

    - name: Move the old aside, and put the backup in place
      sprayguard.core.restore_step:
        step: place

- name: Start etcd and the control plane
  sprayguard.core.restore_step:
    step: start

- name: Renew the certificates that have expired since the backup
  ansible.builtin.include_role:
    name: sprayguard.core.renew_certificates
  vars:
    _renew_certificates_expired_only: true

- name: Wait until they are ready
  sprayguard.core.restore_step:
    step: wait

- name: Note that the restore is finished
  sprayguard.core.restore_step:
    step: finish
