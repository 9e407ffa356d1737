---
- name: Plan the rotation, once for all hosts  # noqa: run-once[task]
  run_once: true
  vars:
    ansible_ssh_timeout: 15
  block:
    - name: Read the control planes
      sprayguard.core.survey:
        job: rotate_encryption_key
      delegate_to: "{{ item }}"
      loop: "{{ _layout_control_planes }}"
      no_log: true
      register: _rotate_encryption_key_surveys

    - name: Check the keys against the inventory, unless a rotation is under way
      ansible.builtin.include_role:
        name: sprayguard.core.key_guard
        tasks_from: check  # a pinned old key would hide its file from the play that stores the new one
      when: _rotate_encryption_key_surveys.results | selectattr('survey.files.record', 'defined') | length == 0

    - name: Work out the stages that are left
      sprayguard.core.rotation_plan:
        surveys: "{{ _rotate_encryption_key_surveys.results }}"
      register: _rotate_encryption_key_plan

    - name: Check the API servers
      sprayguard.core.rotation_step:
        step: check
      vars:
        _job_rollout_plan: "{{ _rotate_encryption_key_plan }}"
      delegate_to: "{{ _layout_control_planes[0] }}"

- name: Rotate the key
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: rotate_encryption_key
    _job_rollout_plan: "{{ _rotate_encryption_key_plan }}"
    ansible_ssh_timeout: 15
