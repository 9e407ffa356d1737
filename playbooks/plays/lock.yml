---
# On `all`, so that no --limit skips it and a refusal stops every host.
- name: Keep clear of other operators and unfinished jobs
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.operator_lock
