---
# Everything that comes before Kubespray's playbook. Changes nothing on a node.
- name: Check the inventory
  ansible.builtin.import_playbook: plays/inventory.yml

- name: Keep clear of other operators and unfinished jobs
  ansible.builtin.import_playbook: plays/lock.yml

- name: Apply the hardening profile's variables
  ansible.builtin.import_playbook: plays/profile.yml

- name: Read, resolve and pin the cluster's keys
  ansible.builtin.import_playbook: plays/credentials.yml
