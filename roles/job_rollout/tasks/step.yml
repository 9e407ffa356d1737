---
- name: Take the next step
  ansible.builtin.include_role:
    name: "{{ _job_rollout_name if '.' in _job_rollout_name else 'sprayguard.core.' ~ _job_rollout_name }}"
    tasks_from: "{{ _job_rollout_step.tasks }}"
    apply: {any_errors_fatal: true}
  when: inventory_hostname in _job_rollout_step.hosts
