---
- name: Store the configuration in the cluster
  ansible.builtin.include_role:
    name: sprayguard.core.rendered
    tasks_from: upload
