---
- name: Make Kubespray's groups and run its own checks
  ansible.builtin.import_playbook: kubernetes_sigs.kubespray.boilerplate
