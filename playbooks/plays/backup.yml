---
# On `all`, so that no --limit skips it and a failure stops every host.
- name: Back up the cluster
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.backup
