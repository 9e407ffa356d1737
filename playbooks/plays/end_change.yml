---
- name: Verify the cluster
  ansible.builtin.import_playbook: verify.yml
  when: not ansible_check_mode and _job_has_changed | default(true)

- name: Compare the nodes with the inventory
  ansible.builtin.import_playbook: settle.yml
