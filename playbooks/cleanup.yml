---
# Removes the credentials that a failed or interrupted run left behind. See docs/scrub.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: plays/sweep.yml
