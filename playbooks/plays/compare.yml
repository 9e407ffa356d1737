---
# A host that does not answer is for the plan to report.
- name: Compare the hosts with the inventory
  hosts: k8s_cluster:etcd
  gather_facts: false
  strategy: linear
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.plan
