---
- name: Destroy the VMs
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Delete them
      ansible.builtin.command:
        argv: [vagrant, destroy, --force]
        chdir: "{{ checkout }}"
      changed_when: true

    - name: Forget their keys and facts
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: ["{{ checkout }}/.vagrant/inventory", "{{ checkout }}/.vagrant/facts", "{{ molecule_instance_config }}"]
