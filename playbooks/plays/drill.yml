---
- name: Prove the backup
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Prove the backup
      ansible.builtin.import_role:
        name: sprayguard.core.restore
        tasks_from: drill
