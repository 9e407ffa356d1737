---
- name: Work out the hardening profile  # noqa: run-once[task]
  sprayguard.core.resolve_profile:
    controls: "{{ role_path }}/files/controls.yml"
    job: "{{ sprayguard_job | default('cluster') }}"
  run_once: true
  register: hardening_profile_resolved

- name: Check that a live cluster has the profile
  ansible.builtin.include_tasks: live.yml
  when: hardening_profile_resolved.probes | length > 0

- name: Set the profile's variables
  ansible.builtin.include_tasks: set.yml
  when: hardening_profile_resolved.settings | length > 0
