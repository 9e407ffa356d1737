---
- name: Restart the kubelets and control planes
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Restart the kubelets and control planes
      ansible.builtin.import_role:
        name: sprayguard.core.harden
        tasks_from: apply
