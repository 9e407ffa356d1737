---
# Brings a live cluster to the hardening profile. --check shows the plan. See docs/hardening.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars: &job
    sprayguard_job: harden

- name: Plan the changes
  ansible.builtin.import_playbook: plays/harden_plan.yml

- name: Prepare for the scrub
  ansible.builtin.import_playbook: plays/scrub_begin.yml

- name: Restart the kubelets and control planes
  ansible.builtin.import_playbook: plays/harden_rollout.yml

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml
  vars:
    _hardening_cluster_may_break: true

- name: Prove the result
  ansible.builtin.import_playbook: "plays/{{ ('harden' | sprayguard.core.job).proof }}.yml"
  vars: *job
