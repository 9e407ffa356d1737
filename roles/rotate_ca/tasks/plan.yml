---
# For the job _rotate_ca_job. The token key is replaced in the same way as a CA.
- name: Read what each host trusts
  sprayguard.core.trust_survey:
    job: "{{ _rotate_ca_job }}"
  vars:
    ansible_ssh_timeout: 15
  when: inventory_hostname in groups.k8s_cluster + _layout_core_hosts
  no_log: true
  register: _rotate_ca_survey

- name: Ask the API for its nodes and pods  # noqa: run-once[task]
  sprayguard.core.trust_step:
    step: look
    job: "{{ _rotate_ca_job }}"
  delegate_to: "{{ _layout_control_planes[0] }}"
  run_once: true
  register: _rotate_ca_api

- name: Work out the stages that are left  # noqa: run-once[task]
  sprayguard.core.trust_plan:
    job: "{{ _rotate_ca_job }}"
    strays_only: "{{ _rotate_ca_strays_only | default(false) }}"
  run_once: true
  register: _rotate_ca_plan
