---
- name: Spare etcd a needless restart
  hosts: k8s_cluster:etcd
  gather_facts: false
  strategy: linear
  tags: etcd
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.layout
    - role: sprayguard.core.steady_etcd
      when: not _layout_etcd_in_pods and groups['etcd'] | default([]) | length > 0
  tasks:
    - name: Start etcd as the profile wants it
      ansible.builtin.import_role:
        name: sprayguard.core.hardening_nodes
        tasks_from: first_start
      when: _layout_is_hardened
