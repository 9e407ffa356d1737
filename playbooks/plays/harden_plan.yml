---
- name: Check that the cluster can be hardened
  hosts: all
  gather_facts: false
  any_errors_fatal: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Check that the cluster can be hardened
      ansible.builtin.import_role:
        name: sprayguard.core.harden
        tasks_from: guard

# The API servers' flags and the kubelets' filters name etcd's members too.
- name: Work out every host's addresses
  hosts: k8s_cluster:etcd
  gather_facts: false
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - kubernetes_sigs.kubespray.network_facts

- name: Plan the changes
  hosts: k8s_cluster
  gather_facts: false
  any_errors_fatal: true
  vars:
    _harden_checking: "{{ ansible_check_mode }}"
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
  tasks:
    - name: Plan the changes
      ansible.builtin.import_role:
        name: sprayguard.core.harden

- name: Plan the changes to the cluster's objects
  hosts: kube_control_plane
  gather_facts: false
  any_errors_fatal: true
  vars:
    _hardening_cluster_is_preview: true
    _hardening_cluster_may_break: true
  environment: "{{ proxy_disable_env }}"
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.hardening_cluster
