---
- name: Plan the rotation
  ansible.builtin.import_tasks: plan.yml
  vars:
    _rotate_ca_job: rotate_ca

- name: Replace the CAs
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: rotate_ca
    _job_rollout_plan: "{{ _rotate_ca_plan }}"
    ansible_ssh_timeout: 15
