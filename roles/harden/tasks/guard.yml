---
- name: Check that the inventory asks for the profile
  ansible.builtin.assert:
    that: hardening_profile_resolved.settings | length > 0
    fail_msg: >-
      The inventory does not ask for a profile, so the next cluster.yml would undo this run's work.
      Set hardening_profile: cis in group_vars/k8s_cluster/.
    quiet: true
  run_once: true  # noqa: run-once[task]
