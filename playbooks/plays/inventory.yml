---
# The guard is the lookup: `hosts` is evaluated even with no host, and before any host's name is printed.
- name: Check the inventory
  hosts: "{{ lookup('sprayguard.core.checked_hosts') }}"
  gather_facts: false
  become: false
  tags: always
  tasks:
    # Kubespray makes its groups only of hosts within --limit, and needs two passes for the old group names.
    # We read the other control planes too, which takes their group_vars: user, become and paths.
    - name: Give every control plane the cluster's variables
      vars:
        old_style: "{{ groups['kube-master'] | default([]) }}"
        outside_limit: "{{ groups.kube_control_plane | default([]) | reject('in', ansible_play_hosts_all) }}"
      ansible.builtin.add_host:
        name: "{{ item }}"
        groups: [kube_control_plane, k8s_cluster]
      loop: "{{ old_style + outside_limit }}"
      changed_when: false

    - name: Give the workers of a group with an old name the cluster's variables
      ansible.builtin.group_by:
        key: k8s_cluster
      when: group_names | intersect(['kube-node', 'calico-rr']) | length > 0
      changed_when: false

- name: Make Kubespray's groups and run its own checks
  ansible.builtin.import_playbook: "{{ 'boilerplate' | sprayguard.core.kubespray_playbook }}"

- name: Find the cluster's settings and the hosts' systems
  hosts: all
  gather_facts: false
  strategy: linear
  any_errors_fatal: true
  tags: always
  roles:
    - kubernetes_sigs.kubespray.kubespray_defaults
    - sprayguard.core.discover
