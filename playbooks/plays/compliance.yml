---
- name: Check the cluster against the CIS benchmark
  hosts: all
  gather_facts: false
  strategy: linear
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.compliance
