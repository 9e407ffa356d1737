---
- name: Spare etcd a needless restart
  hosts: k8s_cluster:etcd
  gather_facts: false
  strategy: linear
  tags: etcd
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - role: sprayguard.core.steady_etcd
      when: etcd_deployment_type != 'kubeadm' and groups['etcd'] | default([]) | length > 0
