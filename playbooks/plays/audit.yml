---
- name: Audit temp files for credentials
  hosts: all
  gather_facts: false
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.tmp_audit
