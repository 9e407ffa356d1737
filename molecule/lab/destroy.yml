---
- name: Destroy the lab
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop and delete the nodes
      ansible.builtin.command:
        argv: ["{{ checkout }}/lab/ctl", down]
      changed_when: true
