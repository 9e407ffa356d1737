---
- name: Check that the job can run on this cluster
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.job_guard
