---
- name: Read the certificates
  sprayguard.core.renewal_survey:
  vars:
    ansible_ssh_timeout: 15
  when: inventory_hostname in _renew_certificates_hosts
  ignore_unreachable: true
  register: _renew_certificates_survey

- name: Show what expires when  # noqa: run-once[task]
  sprayguard.core.renewal_plan:
    surveys: "{{ dict(_renew_certificates_hosts | zip(_renew_certificates_hosts | map('extract', hostvars, '_renew_certificates_survey'))) }}"
    expired_only: "{{ _renew_certificates_expired_only | default(false) }}"
  run_once: true
  register: _renew_certificates_plan

- name: Note whether anything changes  # noqa: run-once[task]
  ansible.builtin.set_fact:
    _renew_certificates_done: "{{ _renew_certificates_plan.is_needed and not ansible_check_mode }}"
  run_once: true

- name: Sign again what kubeadm does not manage  # noqa: run-once[task]
  sprayguard.core.renewal_step:
    step: sign
    ca: "{{ item }}"
  vars:
    _job_rollout_plan: "{{ _renew_certificates_plan }}"
  delegate_to: "{{ _renew_certificates_plan.signers[item] or inventory_hostname }}"
  loop: [kubernetes, etcd]
  when: _renew_certificates_done and _renew_certificates_plan.sign[item] | length > 0
  run_once: true
  register: _renew_certificates_signed

- name: Renew them
  ansible.builtin.include_role:
    name: sprayguard.core.job_rollout
  vars:
    _job_rollout_name: renew_certificates
    _job_rollout_plan: "{{ _renew_certificates_plan | combine({'renewed': _renew_certificates_renewed}) }}"
