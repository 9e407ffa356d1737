---
- name: Compare the hosts with the inventory
  ansible.builtin.import_playbook: compare.yml

- name: Apply the plan
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.apply
