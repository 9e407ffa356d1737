---
- name: Observe the hosts
  sprayguard.core.verify_observe:
  delegate_to: "{{ item }}"
  loop: "{{ _verify_plan.visits[inventory_hostname] }}"
  register: _verify_seen
  vars:
    ansible_timeout: "{{ verify_timeout }}"

- name: Judge the cluster's health
  sprayguard.core.verify_report:
    plan: "{{ _verify_plan }}"
    path: "{{ _layout_artifacts_dir }}/verify.json"
    partial: "{{ _verify_is_partial }}"
    started: "{{ _verify_started }}"
    wait: "{{ verify_wait }}"
    skip: "{{ verify_skip }}"
    ca_warn_days: "{{ verify_ca_warn_days }}"
    warn_days: "{{ verify_certificate_warn_days }}"
    fail_days: "{{ verify_certificate_fail_days }}"
    backups: "{{ _verify_backups }}"
    network: {}
  register: _verify_report
  run_once: true  # noqa run-once[task]

- name: Look again while the cluster settles
  ansible.builtin.include_tasks: look.yml
  when: _verify_report.again
