---
# Gives each person in access_users a short-lived kubeconfig, and ends the access of all others. See docs/access.md.
- name: Begin the job
  ansible.builtin.import_playbook: plays/begin.yml
  vars:
    sprayguard_job: access

- name: Give and end access
  ansible.builtin.import_playbook: plays/access.yml
