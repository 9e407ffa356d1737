---
- name: List the backups
  hosts: all
  gather_facts: false
  strategy: linear
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: List the backups
      ansible.builtin.import_role:
        name: sprayguard.core.backup
        tasks_from: choose
      vars:
        _backup_only_list: true
