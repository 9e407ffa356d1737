---
- name: Replace the data and the configuration, and start
  ansible.builtin.import_tasks: steps.yml
  vars:
    _restore_steps: [prepare, stop, place, start]

- name: Renew the certificates that have expired since the backup
  ansible.builtin.include_role:
    name: sprayguard.core.renew_certificates
  vars:
    _renew_certificates_expired_only: true

- name: Finish the restore
  ansible.builtin.import_tasks: steps.yml
  vars:
    _restore_steps: [wait, finish]
