---
# Carries out what plan.yml shows, node by node. A second run finishes an interrupted one. See docs/change.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: apply

- name: Apply the plan
  ansible.builtin.import_playbook: plays/apply.yml
  vars: *job

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('apply' | sprayguard.core.job).proof }}.yml"
  vars:
    <<: *job
    _job_has_changed: "{{ _plan_made.is_needed }}"
