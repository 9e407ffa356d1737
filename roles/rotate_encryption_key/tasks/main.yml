---
- name: Rotate the key, once for all hosts  # noqa: run-once[task]
  run_once: true
  vars:
    ansible_ssh_timeout: 15
  block:
    - name: Read the control planes
      sprayguard.core.survey:
        questions: _rotate_encryption_key_questions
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
      register: _rotate_encryption_key_plan

    - name: Check the API servers
      sprayguard.core.rotation_step:
        step: check
      delegate_to: "{{ _layout_control_planes[0] }}"

    - name: Take a snapshot
      ansible.builtin.include_role:
        name: sprayguard.core.backup
      vars:
        _backup_reason: rotation
      when: _rotate_encryption_key_plan.is_new and backup_first | default(true) | bool

    - name: Go through the stages
      ansible.builtin.include_tasks: stage.yml
      loop: "{{ _rotate_encryption_key_plan.stages | map(attribute='title') }}"
      loop_control:
        loop_var: _rotate_encryption_key_title
        index_var: _rotate_encryption_key_stage
      when: not ansible_check_mode

    - name: Note that the rotation is finished
      sprayguard.core.rotation_step:
        step: finish
      delegate_to: "{{ item }}"
      loop: "{{ _layout_control_planes }}"
      when: not ansible_check_mode
