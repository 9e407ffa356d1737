---
# The key guard, which comes next, reports a control plane that is silent or cannot be read.
- name: Read the flags of every control plane  # noqa: run-once[task]
  vars:
    ansible_ssh_timeout: "{{ hardening_profile_connect_timeout }}"
  sprayguard.core.survey:
    commands:
      flags: "{{ item.value }}"
  delegate_to: "{{ item.key }}"
  loop: "{{ hardening_profile_resolved.probes | dict2items }}"
  run_once: true
  no_log: true
  register: hardening_profile_live

- name: Refuse a live cluster that needs harden.yml first  # noqa: run-once[task]
  sprayguard.core.resolve_profile:
    controls: "{{ role_path }}/files/controls.yml"
    job: "{{ sprayguard_job | default('cluster') }}"
    answers: "{{ hardening_profile_live.results }}"
  run_once: true
