---
- name: Revoke, scrub and audit
  ansible.builtin.import_playbook: sweep.yml

- name: Verify the cluster
  ansible.builtin.import_playbook: verify.yml
  when: not (ansible_check_mode and (sprayguard_job | sprayguard.core.job).has_plan)

# The plugin makes its files with a node's first pod, which may have been verify's.
- name: Harden the network plugin's new files
  hosts: k8s_cluster
  gather_facts: false
  ignore_unreachable: true
  tags: [always, hardening]
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Set their owners and modes
      ansible.builtin.include_role:
        name: sprayguard.core.hardening_nodes
        tasks_from: cni_files
      when: hardening_nodes_private_cni_files | default(false) | bool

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
