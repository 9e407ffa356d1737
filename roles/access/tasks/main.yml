---
- name: Plan the access, once for all hosts  # noqa: run-once[task]
  run_once: true
  vars:
    ansible_ssh_timeout: 15
  block:
    - name: Read who has access, from the first control plane that answers
      sprayguard.core.access_survey:
      delegate_to: "{{ item }}"
      loop: "{{ _layout_control_planes | select('in', ansible_play_hosts) }}"
      loop_control:
        break_when: _access_surveys.found is defined
      register: _access_surveys

    - name: Show who has access, and what changes
      sprayguard.core.access_plan:
        surveys: "{{ _access_surveys.results | default([]) }}"
      register: _access_plan

- name: Change the access
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: access
    _job_rollout_plan: "{{ _access_plan }}"

- name: Fail if an ended file has rights from elsewhere  # noqa: run-once[task]
  ansible.builtin.fail:
    msg: "{{ _access_plan.faults | join(' ') }}"
  when: _access_plan.faults | length > 0
  run_once: true
