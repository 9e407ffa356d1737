---
# The caller gives _job_rollout_plan, and _job_rollout_name: the job's, and that of the role with its steps.
- name: Take a snapshot
  ansible.builtin.include_role:
    name: sprayguard.core.backup
    apply: {any_errors_fatal: true}
  vars:
    sprayguard_job: "{{ _job_rollout_name }}"  # noqa: var-naming[no-role-prefix]
  when: _job_rollout_plan.needs_snapshot and _job_rollout_job.snapshot | length > 0 and backup_first | default(true) | bool

# Every host includes every step. Ansible would run them in another order if the hosts included different ones.
- name: Go through the plan
  ansible.builtin.include_tasks: step.yml
  loop: "{{ _job_rollout_steps | default(_job_rollout_plan.rollout) }}"
  loop_control:
    loop_var: _job_rollout_step
    label: "{{ _job_rollout_step.title }}"
  when: not ansible_check_mode
