---
# Brings a live cluster to the hardening profile. --check shows the plan. See docs/hardening.md.
- name: Preflight
  ansible.builtin.import_playbook: preflight.yml
  vars:
    sprayguard_job: harden
    _operator_lock_job: harden

- name: Plan the changes
  ansible.builtin.import_playbook: plays/harden_plan.yml

- name: Take a snapshot if anything is to restart
  ansible.builtin.import_playbook: plays/backup.yml
  vars:
    _backup_reason: harden
    _backup_needed: "{{ groups.k8s_cluster | map('extract', hostvars, '_harden_restarts') | select | length > 0 }}"

- name: Prepare for the scrub
  ansible.builtin.import_playbook: plays/scrub_begin.yml

- name: Restart the kubelets and control planes
  ansible.builtin.import_playbook: plays/harden_rollout.yml

- name: Finish the hardening profile
  ansible.builtin.import_playbook: plays/profile_nodes.yml

- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: plays/sweep.yml

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
  when: not ansible_check_mode
