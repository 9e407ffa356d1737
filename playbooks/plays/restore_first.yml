---
- name: Put the backup's data and keys in place
  hosts: kube_control_plane:etcd
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Put the backup's data and keys in place
      ansible.builtin.import_role:
        name: sprayguard.core.restore
        tasks_from: steps
      vars:
        _restore_steps: [prepare, stop, place]

- name: Give Kubespray the backup's keys
  ansible.builtin.import_playbook: credentials.yml

- name: Let etcd start as the profile wants it
  ansible.builtin.import_playbook: steady_etcd.yml

- name: Let Kubespray start etcd
  ansible.builtin.import_playbook: "{{ 'install_etcd' | sprayguard.core.kubespray_playbook }}"
  vars:
    etcd_cluster_setup: true
    etcd_events_cluster_setup: "{{ etcd_events_cluster_enabled }}"

- name: Let Kubespray start the first control plane
  hosts: kube_control_plane:etcd
  gather_facts: false
  any_errors_fatal: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Let Kubespray start the first control plane
      ansible.builtin.import_role:
        name: sprayguard.core.restore
        tasks_from: first
