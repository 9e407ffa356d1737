---
- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: sweep.yml

- name: Verify the cluster
  ansible.builtin.import_playbook: verify.yml
  when: not (ansible_check_mode and (sprayguard_job | sprayguard.core.job).has_plan)

- name: Compare the nodes with the inventory
  ansible.builtin.import_playbook: settle.yml

- name: Name the controls that are off
  hosts: all
  gather_facts: false
  strategy: linear
  tags: always
  tasks:
    - name: These controls of the hardening profile are off, because of the inventory  # noqa: run-once[task]
      ansible.builtin.debug:
        msg: "{{ hardening_profile_resolved.overrides }}"
      when: hardening_profile_resolved.overrides | default([]) | length > 0
      run_once: true
