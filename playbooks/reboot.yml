---
# Drains and reboots the hosts in turn. --check shows the order. See docs/reboot.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: reboot

- name: Reboot the hosts
  ansible.builtin.import_playbook: plays/reboot.yml

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('reboot' | sprayguard.core.job).proof }}.yml"
  vars:
    <<: *job
    _job_has_changed: "{{ _reboot_plan.is_needed }}"
