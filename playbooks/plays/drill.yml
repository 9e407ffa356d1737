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

- name: Let the metrics show the drill
  hosts: kube_control_plane
  gather_facts: false
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Note the drill's time
      ansible.builtin.include_role:
        name: sprayguard.core.backup
        tasks_from: schedule_step
      vars:
        _backup_step: note_drill
      when: backup_schedule | default('') is truthy
