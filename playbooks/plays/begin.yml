---
# What comes before a job's own work, as the registry says for `sprayguard_job`.
- name: Check the inventory
  ansible.builtin.import_playbook: inventory.yml

# On `all`, so that no --limit skips it and a refusal stops every host.
- name: Guard the job
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  vars:
    _job: "{{ sprayguard_job | sprayguard.core.job }}"
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - role: sprayguard.core.job_guard
      when: _job.needs | length > 0
    - sprayguard.core.operator_lock
    - role: sprayguard.core.hardening_profile
      when: _job.profile | length > 0
    - role: sprayguard.core.known_faults
      when: _job.profile in ['compare', 'deploy']
    - role: sprayguard.core.key_guard
      when: _job.pins_keys
    - role: sprayguard.core.host_checks
      when: _job.profile == 'deploy'
    - role: sprayguard.core.live_guard
      when: _job.profile in ['apply', 'compare', 'deploy']
  tasks:
    - name: Check the settings for scheduled backups
      ansible.builtin.include_role:
        name: sprayguard.core.backup
        tasks_from: schedule_step
      vars:
        _backup_step: check
      when: _job.profile == 'deploy' and 'kube_control_plane' in group_names and backup_schedule | default('') is truthy

    - name: Check that the operating system can be hardened
      ansible.builtin.include_role:
        name: sprayguard.core.hardening_os
        tasks_from: plan
      when: _job.profile in ['apply', 'deploy'] and hardening_os | default(false) | bool

    - name: Take a snapshot
      ansible.builtin.include_role:
        name: sprayguard.core.backup
      when: _job.snapshot | length > 0 and not _job.has_plan and backup_first | default(true) | bool
