---
- name: Choose the hosts for the operating system's baseline
  hosts: all
  gather_facts: false
  tags: [always, hardening]
  tasks:
    - name: Note those with hardening_os
      ansible.builtin.group_by:
        key: sprayguard_hardening_os
      when: hardening_os | default(false) | bool and not ansible_check_mode
      changed_when: false

- name: Harden the operating system and SSH
  hosts: "{{ groups.sprayguard_hardening_os | default('!all') }}"
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  become: true
  environment: "{{ proxy_env }}"
  tags: [always, hardening]
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.hardening_os
