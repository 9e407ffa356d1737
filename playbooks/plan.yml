---
# Shows how the cluster differs from the inventory, and what apply.yml would do. Changes nothing. See docs/change.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: plan

- name: Make the plan
  ansible.builtin.import_playbook: plays/plan.yml
  vars: *job
