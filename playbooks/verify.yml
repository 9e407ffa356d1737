---
# Reports on the cluster's health, and changes nothing on a node. See docs/verify.md.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Apply the hardening profile's variables
  ansible.builtin.import_playbook: plays/profile.yml
  vars:
    sprayguard_job: verify

- name: Verify the cluster
  ansible.builtin.import_playbook: plays/verify.yml
  vars:
    _verify_standalone: true
