---
- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: sweep.yml

- name: Verify the cluster
  ansible.builtin.import_playbook: verify.yml
  when: not (ansible_check_mode and (sprayguard_job | sprayguard.core.job).has_plan)
