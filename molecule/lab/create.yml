---
- name: Create the lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Build what is missing and boot the nodes
      ansible.builtin.command:
        argv: ["{{ checkout }}/lab/ctl", up, "{{ lookup('ansible.builtin.env', 'SHAPE') or 'default' }}"]
      changed_when: true
