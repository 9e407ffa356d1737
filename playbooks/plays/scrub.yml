---
- name: Revoke and scrub
  hosts: k8s_cluster:etcd
  gather_facts: false
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.scrub
  tasks:
    - name: Judge the scrub
      ansible.builtin.import_role:
        name: sprayguard.core.scrub
        tasks_from: verdict
      when: not _scrub_judge_later | default(false)
