---
- name: Remove the hardening profile's systemd units
  hosts: "{{ _profile_removal_hosts | default('k8s_cluster:etcd') }}"
  gather_facts: false
  tags: reset
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Remove them where Kubespray has removed what they serve
      ansible.builtin.import_role:
        name: sprayguard.core.hardening_nodes
        tasks_from: remove
