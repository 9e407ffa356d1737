---
- name: Bring the backup timers in line with backup_schedule
  hosts: kube_control_plane:etcd
  gather_facts: false
  tags: [always, backup]
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Install or remove the backup timers
      ansible.builtin.import_role:
        name: sprayguard.core.backup
        tasks_from: schedule
