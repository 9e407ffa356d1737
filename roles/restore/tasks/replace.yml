---
- name: Replace the data and the configuration, and start
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: restore
    _job_rollout_plan: "{{ _restore_plan }}"
    _job_rollout_steps: "{{ _restore_plan.rollout | rejectattr('argument', 'in', _restore_after_renewal) }}"

- name: Renew the certificates that have expired since the backup
  ansible.builtin.include_role:
    name: sprayguard.core.renew_certificates
  vars:
    _renew_certificates_expired_only: true

- name: Finish the restore
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: restore
    _job_rollout_plan: "{{ _restore_plan }}"
    _job_rollout_steps: "{{ _restore_plan.rollout | selectattr('argument', 'in', _restore_after_renewal) }}"
