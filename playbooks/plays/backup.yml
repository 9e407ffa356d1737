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
    - role: sprayguard.core.backup
      when: _backup_reason is undefined or (backup_first | bool and _backup_needed | default(true))
