---
- name: Prepare for the scrub
  hosts: k8s_cluster
  gather_facts: false
  any_errors_fatal: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Tell the operator's join token from Kubespray's
      ansible.builtin.import_role:
        name: sprayguard.core.scrub
        tasks_from: begin
