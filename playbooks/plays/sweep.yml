---
# The scrub is judged last, so that the temp files go even with the API down.
- name: Revoke and scrub
  hosts: k8s_cluster:etcd
  gather_facts: false
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.scrub

- name: Remove temp files
  ansible.builtin.import_playbook: audit.yml
  vars:
    tmp_audit_remove: true

- name: Judge the scrub
  hosts: k8s_cluster:etcd
  gather_facts: false
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Judge the scrub
      ansible.builtin.import_role:
        name: sprayguard.core.scrub
        tasks_from: verdict
