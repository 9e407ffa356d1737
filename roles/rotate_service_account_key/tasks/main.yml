---
- name: Plan the rotation
  ansible.builtin.include_role:
    name: sprayguard.core.rotate_ca
    tasks_from: plan
  vars:
    _rotate_ca_job: rotate_service_account_key

- name: Replace the key
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: rotate_service_account_key
    _job_rollout_plan: "{{ _rotate_ca_plan }}"
    ansible_ssh_timeout: 15
