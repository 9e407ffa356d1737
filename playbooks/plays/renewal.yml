---
- name: Renew the certificates that are due
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.renew_certificates
