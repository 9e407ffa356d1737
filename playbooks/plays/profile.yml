---
# Variables and refusals only. On `all`, so that no --limit skips it and a refusal stops every host.
- name: Apply the hardening profile's variables
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.hardening_profile
